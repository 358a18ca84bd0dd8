package dev.sluice.iot.subscription.live;

import dev.sluice.core.budget.Allowance;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.stream.EventStream;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueJson;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One subscription's clients on this node. A client is only a place in its changes, so one that lags holds nothing. */
final class LiveFeed {
    private final NewestValues newest = new NewestValues();
    private final Set<Client> clients = new HashSet<>();
    private final Allowance.Claim memory;

    /** The last change, whose bytes the clients that keep up share. Null if nobody was there for it. */
    private byte @Nullable [] lastJson;

    private @Nullable Problem refusal;

    LiveFeed(Allowance.Claim memory) {
        this.memory = memory;
    }

    /** Takes a published message. */
    void update(byte[] json) {
        offer(ValueJson.read(json), json);
    }

    /** Takes part of a snapshot. Throws if the feed has outgrown its memory. */
    synchronized void refresh(List<Value> values) {
        offer(values, null);
        if (refusal != null) {
            throw refusal;
        }
    }

    /** Forgets the points that the subscription no longer covers. */
    synchronized void retain(Predicate<Value> covered) {
        newest.retain(covered);
        memory.force(newest.bytes());
    }

    synchronized void finish() {
        clients.forEach(client -> client.finish.run());
    }

    /** It holds nothing from now on. */
    synchronized void close(Problem why) {
        refusal = why;
        finish();
        retain(value -> false);
    }

    private synchronized void offer(List<Value> values, byte @Nullable [] asJson) {
        List<Value> newer = refusal == null ? newest.offer(values) : List.of();
        if (newer.isEmpty()) {
            return;
        }
        lastJson = null;
        try {
            memory.resize(newest.bytes());
        } catch (Problem e) {
            close(e);
            return;
        }
        if (!clients.isEmpty()) {
            lastJson = asJson != null && newer.size() == values.size() ? asJson : ValueJson.write(newer);
            clients.forEach(client -> client.signal.run());
        }
    }

    /** Its first event is everything known, even if that is nothing. */
    final class Client implements EventStream.Source {
        private static final Executor A_MOMENT_LATER =
                CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS, Runnable::run);

        /** For the event that is being written. */
        private final Allowance.Claim unread;

        private Runnable signal = () -> {};
        private Runnable finish = () -> {};
        private boolean retrying;
        private long seen = -1;

        Client(Allowance.Claim unread) {
            this.unread = unread;
        }

        void join(Runnable onChange, Runnable onEnd) {
            synchronized (LiveFeed.this) {
                signal = onChange;
                finish = onEnd;
                clients.add(this);
                (refusal == null ? signal : finish).run();
            }
        }

        void leave() {
            synchronized (LiveFeed.this) {
                clients.remove(this);
                unread.close();
            }
        }

        @Override
        public byte @Nullable [] poll() {
            List<Value> missed;
            synchronized (LiveFeed.this) {
                unread.close();
                if (seen == newest.changes() || refusal != null || !clients.contains(this)) {
                    return null;
                }
                byte[] shared = seen >= 0 && seen == newest.changes() - 1 ? lastJson : null;
                missed = shared == null ? newest.changedAfter(seen) : List.of();
                long bytes = shared == null
                        ? missed.stream().mapToLong(NewestValues::bytesOf).sum()
                        : shared.length;
                if (!unread.growIfAnyRoom(bytes)) {
                    retryLater();
                    return null;
                }
                seen = newest.changes();
                if (shared != null) {
                    return shared;
                }
            }
            return ValueJson.write(missed);
        }

        private void retryLater() {
            if (!retrying) {
                retrying = true;
                A_MOMENT_LATER.execute(() -> {
                    synchronized (LiveFeed.this) {
                        retrying = false;
                        signal.run();
                    }
                });
            }
        }
    }
}
