package dev.sluice.testing;

import org.jspecify.annotations.Nullable;

/** Servers and one node with every role. */
public record Installation(Servers servers, SluiceNode node) implements AutoCloseable {
    private static @Nullable Installation shared;

    public static Installation start() {
        Servers servers = Servers.start();
        Scratch.closeAtExit(servers);
        return new Installation(servers, SluiceNode.serving(servers).start());
    }

    /** The one that ordinary tests share. Each makes its own tenant and leaves no work running. */
    public static synchronized Installation shared() {
        if (shared == null) {
            shared = start();
        }
        return shared;
    }

    public Api admin() {
        return node.admin();
    }

    public Customer newCustomer() {
        return Customer.create(admin());
    }

    @Override
    public void close() {
        node.close();
        servers.close();
    }
}
