package dev.sluice.peers;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Threads in a loop, with no queue and no record. */
record Ceiling(Target target, int workers) implements Contender {

    @Override
    public void run(List<String> items) throws InterruptedException {
        UUID group = UUID.randomUUID();
        AtomicInteger next = new AtomicInteger();
        Runnable loop = () -> {
            for (int index = next.getAndIncrement(); index < items.size(); index = next.getAndIncrement()) {
                target.postAsSluice(group, index, items.get(index));
            }
        };
        List<Thread> threads =
                Stream.generate(() -> new Thread(loop)).limit(workers).toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
