package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.Ports;
import dev.sluice.system.Certificate;
import dev.sluice.system.Counterpart;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Calls that leave through tinyproxy, or over TLS to socat under a private CA. */
class OutboundDrill {

    @TempDir
    Path folder;

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    @AutoClose
    private final Servers servers = Servers.start();

    @Test
    void targetsAndWebhooksAreReachedThroughAProxyAndUnderAPrivateCa() throws IOException {
        int trusted = Ports.free();
        int stranger = Ports.free();
        int proxy = Ports.free();
        Path config =
                Files.writeString(folder.resolve("proxy.conf"), """
                Listen 127.0.0.1
                Port %d
                BasicAuth sluice hush
                LogFile "%s"
                """.formatted(proxy, folder.resolve("proxy.log")));
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost billing_api other_api\n");
        Certificate known = Certificate.selfSigned("trusted", "DNS:billing_api");
        try (Counterpart trustedTls = tls(known, trusted);
                Counterpart strangerTls = tls(Certificate.selfSigned("stranger", "DNS:billing_api"), stranger);
                Counterpart tinyproxy = Counterpart.start("tinyproxy", "-d", "-c", config);
                SluiceNode node = SluiceNode.serving(servers)
                        .roles("api,worker")
                        .environment(Map.of("SLUICE_HTTP_CA", "file:" + known.file()))
                        .jvmOption("-Djdk.net.hosts.file=" + hosts)
                        .jvmOption("-Dhttp.nonProxyHosts=*_api")) {
            for (String scheme : List.of("http", "https")) {
                Stream.of("proxyHost=localhost", "proxyPort=" + proxy, "proxyUser=sluice", "proxyPassword=hush")
                        .forEach(setting -> node.jvmOption("-D" + scheme + "." + setting));
            }
            Customer customer = Customer.create(node.start().admin());
            assertThat(List.of(trustedTls, strangerTls, tinyproxy))
                    .allMatch(peer -> peer.process().isAlive());

            assertThat(outcome(customer, "http://billing_api:" + target.port() + "/x"))
                    .isEqualTo("succeeded");
            assertThat(outcome(customer, "https://billing_api:" + trusted + "/x"))
                    .isEqualTo("succeeded");
            target.behave(call -> call.path().equals("/token")
                    ? HttpTarget.Answer.json(200, "{'access_token': 'over-tls', 'token_type': 'Bearer'}")
                    : HttpTarget.Answer.of(200));
            Bulk.rest(customer, target, """
                            'url': 'https://billing_api:%1$d/r/{{item.n}}', 'credentials': {'clientId': 'c', 'clientSecret': 's'},
                            'auth': {'type': 'oauth2', 'tokenUrl': 'https://billing_api:%1$d/token'}""".formatted(trusted)).submit(1).awaitAllSucceeded();
            assertThat(target.calls())
                    .last()
                    .matches(call -> call.headers().getFirst("Authorization").equals("Bearer over-tls"));
            assertThat(outcome(customer, "https://other_api:" + trusted + "/x")).isEqualTo("unreachable");
            assertThat(outcome(customer, "https://billing_api:" + stranger + "/x"))
                    .isEqualTo("unreachable");
            assertThat(folder.resolve("proxy.log")).content().doesNotContain("_api");

            // The JVM sends loopback addresses through a proxy only where the list of exceptions is empty.
            node.terminate();
            node.jvmOption("-Dhttp.nonProxyHosts=").start();
            node.admin()
                    .put(
                            "/admin/tenants/" + customer.name(),
                            Map.of("webhookUrl", "https://127.0.0.1:" + trusted + "/hook"))
                    .ok();
            assertThat(outcome(customer, target.url() + "plain")).isEqualTo("succeeded");
            Bulk.eventually(
                    () -> target.calls().stream().anyMatch(call -> call.path().equals("/hook")));
            assertThat(folder.resolve("proxy.log"))
                    .content()
                    .contains("POST " + target.url() + "plain", "CONNECT 127.0.0.1:" + trusted);
            assertThat(target.calls())
                    .hasSize(6)
                    .noneMatch(call -> call.headers().containsKey("Proxy-Authorization"));
        }
    }

    private Counterpart tls(Certificate certificate, int port) throws IOException {
        return Counterpart.start(
                "socat",
                "openssl-listen:%d,bind=127.0.0.1,fork,verify=0,cert=%s,key=%s"
                        .formatted(port, certificate.file(), certificate.key()),
                "tcp:127.0.0.1:" + target.port());
    }

    private static String outcome(Customer customer, String url) {
        Group group = Bulk.to(customer, url, Map.of("maxAttempts", 1)).submit(1);
        group.awaitEnd();
        return group.results("").get(0).get("errorCode").stringValue("succeeded");
    }
}
