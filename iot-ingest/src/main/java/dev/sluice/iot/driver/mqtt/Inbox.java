package dev.sluice.iot.driver.mqtt;

import dev.sluice.core.loop.Loop;
import io.reactivex.subscribers.DisposableSubscriber;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.support.GenericMessage;

/** Sends a link's messages through the flow in groups, and acknowledges a group only once the flow has taken it. */
final class Inbox implements AutoCloseable {

    private static final int MOST_IN_A_GROUP = 2048;
    private static final Duration IDLE = Duration.ofMinutes(1);

    private final Queue<BrokerMessage> waiting = new ConcurrentLinkedQueue<>();
    private final MessageChannel flow;
    private final Topics topics;
    private final Loop loop;
    private @Nullable Arrivals unaccepted;

    Inbox(String link, MessageChannel flow, Topics topics) {
        this.flow = flow;
        this.topics = topics;
        this.loop = new Loop("inbox " + link, this::deliver);
    }

    /**
     * Call it before connecting, since a broker sends what it has kept at once.
     *
     * @param outdated whether a successor may have had what this connection still holds. Those messages are left
     *     unacknowledged, so the broker sends them again unless it has
     */
    DisposableSubscriber<BrokerMessage> listenTo(BrokerClient client, BooleanSupplier outdated) {
        loop.start();
        return client.messages().subscribeWith(new DisposableSubscriber<BrokerMessage>() {
            @Override
            protected void onStart() {
                request(2L * MOST_IN_A_GROUP);
            }

            @Override
            public void onNext(BrokerMessage message) {
                if (outdated.getAsBoolean()) {
                    return;
                }
                waiting.add(new BrokerMessage(
                        message.topic(),
                        message.payload(),
                        message.retained(),
                        message.queued(),
                        message.arrivedAt(),
                        () -> {
                            message.acknowledgement().run();
                            request(1);
                        }));
                loop.wake();
            }

            @Override
            public void onError(Throwable endOfSession) {
                // The next poll finds the client disconnected.
            }

            @Override
            public void onComplete() {}
        });
    }

    /** If the flow throws, the loop comes back with the same group. */
    private Duration deliver() {
        if (unaccepted == null) {
            var messages = new ArrayList<BrokerMessage>();
            while (messages.size() < MOST_IN_A_GROUP && !waiting.isEmpty()) {
                messages.add(waiting.remove());
            }
            if (messages.isEmpty()) {
                return IDLE;
            }
            unaccepted = new Arrivals(messages, topics);
        }
        flow.send(new GenericMessage<>(unaccepted));
        unaccepted.messages().forEach(message -> message.acknowledgement().run());
        unaccepted = null;
        return Duration.ZERO;
    }

    @Override
    public void close() {
        loop.stop();
    }
}
