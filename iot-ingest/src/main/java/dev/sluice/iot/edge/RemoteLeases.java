package dev.sluice.iot.edge;

import dev.sluice.core.lease.LeaseStore;
import dev.sluice.iot.device.write.WriteSource;
import dev.sluice.iot.edge.uplink.UplinkCall;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** The site's leases, through the centre. The key decides the kind. */
final class RemoteLeases implements LeaseStore {
    private final UplinkClient client;
    private final Contact contact;
    private final Queue<WriteSource.Claim> unfreed = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean changed = new AtomicBoolean(true);
    private Holdings holdings = new Holdings(List.of(), List.of());
    private int version;

    RemoteLeases(UplinkClient client, Contact contact) {
        this.client = client;
        this.contact = contact;
    }

    @Override
    public void join(String node, Set<String> kinds) {
        contact.beat(node, true, !kinds.isEmpty());
        changed.set(true);
    }

    @Override
    public Optional<Long> renew(String node, Set<String> kinds) {
        return Optional.ofNullable(contact.beat(node, false, !kinds.isEmpty()).life());
    }

    /** The centre's own nodes do that. */
    @Override
    public boolean removeDeadNodes() {
        return false;
    }

    @Override
    public void leave(String node) {
        change(new UplinkCall.Leave(node));
    }

    /** Fetched only after a change, since a site may have hundreds. */
    @Override
    public Holdings holdings(String kind) {
        int present = contact.last().holdingsVersion();
        if (changed.getAndSet(false) || present != version) {
            try {
                holdings = client.call(new UplinkCall.Holdings(), UplinkClient.QUICK);
            } catch (RuntimeException e) {
                changed.set(true);
                throw e;
            }
            version = present;
        }
        return holdings;
    }

    @Override
    public List<Row> take(String kind, String node, List<String> keys) {
        return change(new UplinkCall.TakeLinks(node, keys));
    }

    /** Links that are given up together share a call. What a failed call leaves, the balancer frees later. */
    @Override
    public void free(String kind, String key, long epoch) {
        unfreed.add(new WriteSource.Claim(key, epoch));
        synchronized (unfreed) {
            List<WriteSource.Claim> claims =
                    Stream.generate(unfreed::poll).takeWhile(Objects::nonNull).toList();
            if (!claims.isEmpty()) {
                change(new UplinkCall.FreeLinks(claims));
            }
        }
    }

    @Override
    public void forget(String kind, String key) {
        change(new UplinkCall.ForgetLink(key));
    }

    private <R> R change(UplinkCall<R> call) {
        try {
            return client.call(call, UplinkClient.QUICK);
        } finally {
            changed.set(true);
        }
    }
}
