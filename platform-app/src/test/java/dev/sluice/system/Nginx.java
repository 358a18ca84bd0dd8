package dev.sluice.system;

import dev.sluice.testing.Programs;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** nginx with TLS under a private authority, and otherwise its defaults, taking turns between some nodes. */
public record Nginx(Counterpart process, Path authority) implements AutoCloseable {
    public static Nginx start(int port, URI... nodes) throws IOException {
        Path folder = Scratch.folder();
        String openssl = Project.program("openssl").toString();
        Programs.run(
                openssl,
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-days",
                "2",
                "-subj",
                "/CN=authority",
                "-keyout",
                folder + "/ca.key",
                "-out",
                folder + "/ca.pem");
        Programs.run(
                openssl,
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-days",
                "2",
                "-subj",
                "/CN=centre",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-CA",
                folder + "/ca.pem",
                "-CAkey",
                folder + "/ca.key",
                "-keyout",
                folder + "/tls.key",
                "-out",
                folder + "/tls.pem");
        Path config = Files.writeString(folder.resolve("nginx.conf"), """
                daemon off; master_process off; pid nginx.pid; events {}
                http {
                  access_log off;
                  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
                  upstream sluice { %s }
                  server {
                    listen 127.0.0.1:%d ssl; ssl_certificate tls.pem; ssl_certificate_key tls.key;
                    location / { proxy_pass http://sluice; }
                  }
                }
                """.formatted(
                        Stream.of(nodes)
                                .map(node -> "server " + node.getAuthority() + ";")
                                .collect(Collectors.joining()),
                        port));
        return new Nginx(
                Counterpart.start(
                        Project.program("nginx", "/usr/sbin/nginx"), "-p", folder, "-e", "error.log", "-c", config),
                folder.resolve("ca.pem"));
    }

    @Override
    public void close() {
        process.close();
    }
}
