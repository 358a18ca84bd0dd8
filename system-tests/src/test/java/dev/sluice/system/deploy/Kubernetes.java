package dev.sluice.system.deploy;

import static org.awaitility.Awaitility.await;

import dev.sluice.local.Ports;
import dev.sluice.system.Certificate;
import dev.sluice.system.Counterpart;
import dev.sluice.system.Project;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A real kube-apiserver and its etcd, on loopback. It validates and stores objects, and runs no pod. */
final class Kubernetes implements AutoCloseable {
    private static final String TOKEN = "test-token";

    private final Path folder = Scratch.folder();
    private final Path config = folder.resolve("config");
    private final Counterpart etcd;
    private final Counterpart apiServer;

    Kubernetes() throws IOException {
        Path program = Project.program("kube-apiserver");
        String store = "http://127.0.0.1:" + Ports.free();
        String peer = "http://127.0.0.1:" + Ports.free();
        int port = Ports.free();
        Certificate tls = Certificate.selfSigned("kubernetes");
        etcd = Counterpart.start(
                Project.program("etcd"),
                "--data-dir=" + folder.resolve("etcd"),
                "--listen-client-urls=" + store,
                "--advertise-client-urls=" + store,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--initial-cluster=default=" + peer);
        apiServer = Counterpart.start(
                program,
                "--etcd-servers=" + store,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--secure-port=" + port,
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--tls-cert-file=" + tls.file(),
                "--tls-private-key-file=" + tls.key(),
                "--service-account-issuer=sluice",
                "--service-account-key-file=" + tls.key(),
                "--service-account-signing-key-file=" + tls.key(),
                "--token-auth-file="
                        + Files.writeString(folder.resolve("tokens"), TOKEN + ",admin,1,system:masters\n"));
        Files.writeString(config, """
                apiVersion: v1
                kind: Config
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
                users: [{name: test, user: {token: %s}}]
                contexts: [{name: test, context: {cluster: test, user: test, namespace: sluice}}]
                current-context: test
                """.formatted(port, tls.file(), TOKEN));
    }

    /** Waits for the server, and makes the namespace that commands then use. */
    void createRestrictedNamespace() {
        await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> kubectl("get", "--raw", "/readyz"));
        kubectl("create", "namespace", "sluice");
        kubectl("label", "namespace", "sluice", "pod-security.kubernetes.io/enforce=restricted");
        // A cluster's controller would make it.
        kubectl("create", "serviceaccount", "default");
    }

    /** Fails on a warning too. */
    String kubectl(String... arguments) {
        return run("kubectl", List.of("--warnings-as-errors", "--cache-dir=" + folder.resolve("cache")), arguments);
    }

    String helm(String... arguments) {
        return run("helm", List.of(), arguments);
    }

    private String run(String program, List<String> options, String[] arguments) {
        var command = new ArrayList<>(List.of(Project.program(program).toString(), "--kubeconfig=" + config));
        command.addAll(options);
        Collections.addAll(command, arguments);
        return Programs.run(new ProcessBuilder(command));
    }

    @Override
    public void close() {
        apiServer.close();
        etcd.close();
    }
}
