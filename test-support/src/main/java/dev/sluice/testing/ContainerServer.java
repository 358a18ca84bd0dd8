package dev.sluice.testing;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import dev.sluice.local.LocalPostgres;
import dev.sluice.local.Ports;
import dev.sluice.local.Server;
import java.time.Duration;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** A server in Docker. Its host port is fixed, since a restart would otherwise move it. */
final class ContainerServer implements Server, AutoCloseable {
    private final int port = Ports.free();
    private final String password;
    private final String probe;
    private final GenericContainer<?> container;
    private boolean running;

    private ContainerServer(String image, int innerPort, String password, String probe) {
        this.password = password;
        this.probe = probe;
        container = new GenericContainer<>(image);
        container
                .withExposedPorts(innerPort)
                .waitingFor(Wait.forSuccessfulCommand(probe))
                .withCreateContainerCmdModifier(create -> requireNonNull(create.getHostConfig())
                        .withPortBindings(
                                new PortBinding(Binding.bindIpAndPort("127.0.0.1", port), ExposedPort.tcp(innerPort))));
    }

    static ContainerServer postgres(String password) {
        ContainerServer server = new ContainerServer("postgres:17", 5432, password, "pg_isready -h 127.0.0.1");
        server.container
                .withEnv("POSTGRES_USER", LocalPostgres.USER)
                .withEnv("POSTGRES_PASSWORD", password)
                .withCommand("postgres", "--max_connections=200");
        return server;
    }

    static ContainerServer redis(String password) {
        ContainerServer server =
                new ContainerServer("redis:7", 6379, password, "redis-cli -a " + password + " ping | grep PONG");
        server.container.withCommand(
                "redis-server", "--requirepass", password, "--appendonly", "yes", "--appendfsync", "always");
        return server;
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public String password() {
        return password;
    }

    @Override
    public void start() {
        if (container.getContainerId() == null) {
            container.start();
        } else {
            container
                    .getDockerClient()
                    .startContainerCmd(container.getContainerId())
                    .exec();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> container.execInContainer("sh", "-c", probe).getExitCode() == 0);
        }
        running = true;
    }

    @Override
    public void stop() {
        end(30);
    }

    @Override
    public void crash() {
        end(0);
    }

    private void end(int graceSeconds) {
        if (running) {
            container
                    .getDockerClient()
                    .stopContainerCmd(container.getContainerId())
                    .withTimeout(graceSeconds)
                    .exec();
            running = false;
        }
    }

    @Override
    public void close() {
        container.stop();
    }
}
