package dev.sluice.system;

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
        Certificate authority = Certificate.selfSigned("authority");
        Certificate centre = authority.issue("centre");
        Path config = Files.writeString(folder.resolve("nginx.conf"), """
                daemon off; master_process off; pid nginx.pid; events {}
                http {
                  access_log off;
                  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
                  upstream sluice { %s }
                  server {
                    listen 127.0.0.1:%d ssl; ssl_certificate %s; ssl_certificate_key %s;
                    location / { proxy_pass http://sluice; }
                  }
                }
                """.formatted(
                        Stream.of(nodes)
                                .map(node -> "server " + node.getAuthority() + ";")
                                .collect(Collectors.joining()),
                        port,
                        centre.file(),
                        centre.key()));
        return new Nginx(
                Counterpart.start(
                        Project.program("nginx", "/usr/sbin/nginx"), "-p", folder, "-e", "error.log", "-c", config),
                authority.file());
    }

    @Override
    public void close() {
        process.close();
    }
}
