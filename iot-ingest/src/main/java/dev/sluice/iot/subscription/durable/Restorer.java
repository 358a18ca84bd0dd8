package dev.sluice.iot.subscription.durable;

import static dev.sluice.iot.subscription.durable.StreamEntry.last;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Journal;
import dev.sluice.iot.subscription.SubscriptionId;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.stereotype.Component;

/** Puts a subscription back in Redis as its checkpoint has it. The caller holds the lock on its row. */
@Component
@ConditionalOnRole({Role.API, Role.PIPELINE})
class Restorer {

    private static final Logger log = LoggerFactory.getLogger(Restorer.class);
    private static final RedisScript<?> RESTORE = SubscriptionScripts.script("checkpoint", "restore");

    /** Longer than a subscription remembers the source of a finished entry, which a Redis that lagged offers again. */
    private static final long LOOK_BACK_MILLIS = 10_000;

    private final SubscriptionScripts scripts;
    private final Journal journal;
    private final Archive archive;
    private final StoredLetters letters;
    private final Counter restores;

    Restorer(
            SubscriptionScripts scripts,
            Journal journal,
            Archive archive,
            StoredLetters letters,
            MeterRegistry meters) {
        this.scripts = scripts;
        this.journal = journal;
        this.archive = archive;
        this.letters = letters;
        this.restores = meters.counter("sluice.subscription.restores");
    }

    /** {@code foundToken} is what Redis held when it showed the loss. */
    void restore(Checkpoint checkpoint, String foundToken) {
        SubscriptionId id = checkpoint.id();
        log.warn("Redis has lost data of subscription {}; restoring it from PostgreSQL", id.value());
        var steps = new Steps(checkpoint, UUID.randomUUID());
        steps.run(List.of("begin", foundToken, checkpoint.states()), List.of());
        List<StreamEntry> entries = archive.read(id, firstNeeded(checkpoint));
        while (!entries.isEmpty()) {
            steps.run(
                    List.of("entries"),
                    entries.stream()
                            .map(entry -> entry.offset() < checkpoint.streamStart()
                                    ? entry.withoutValues()
                                    : entry.withValuesAsJson())
                            .toList());
            entries = archive.read(id, last(entries).endOffset());
        }
        for (String group : checkpoint.groups()) {
            StoredLetters.KINDS.forEach(kind -> restoreLetters(steps, group, kind));
        }
        steps.run(List.of("finish", checkpoint.states(), scripts.wakeUpChannel(id)), List.of());
        restores.increment();
    }

    /** An entry that has left the stream may still be routed again, so its source is needed too. */
    private long firstNeeded(Checkpoint checkpoint) {
        long since = Math.min(
                archive.lastAppendedAt(checkpoint.id()), journal.oldestArrival().orElse(Long.MAX_VALUE));
        return archive.firstAppendedAfter(checkpoint.id(), since - LOOK_BACK_MILLIS)
                .map(entry -> Math.min(entry.offset(), checkpoint.streamStart()))
                .orElse(checkpoint.streamStart());
    }

    private void restoreLetters(Steps steps, String group, String kind) {
        List<StreamEntry> some = letters.read(steps.checkpoint.id(), group, kind, GroupCommands.START);
        while (!some.isEmpty()) {
            steps.run(List.of("letters", group, kind), some);
            some = letters.read(steps.checkpoint.id(), group, kind, last(some).id());
        }
    }

    private final class Steps {

        private final Checkpoint checkpoint;
        private final UUID token;

        Steps(Checkpoint checkpoint, UUID token) {
            this.checkpoint = checkpoint;
            this.token = token;
        }

        void run(List<String> step, List<StreamEntry> entries) {
            var arguments = new ArrayList<Object>(List.of(checkpoint.head(), token));
            arguments.addAll(step);
            arguments.addAll(StreamEntry.arguments(entries));
            if (scripts.run(RESTORE, checkpoint.id(), checkpoint.groups(), arguments)
                            .number(0)
                    == 0) {
                throw Checkpoints.lostMeanwhile();
            }
        }
    }
}
