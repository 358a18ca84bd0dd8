package dev.sluice.iot.board;

import dev.sluice.core.access.Caller;
import dev.sluice.core.budget.Allowance;
import dev.sluice.core.budget.MemoryBudget;
import dev.sluice.core.budget.MemoryUse;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.stream.EventStream;
import dev.sluice.core.stream.EventStreams;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.device.catalog.Viewer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** Opens the streams of boards, and has each look for news once a second. */
@Component
@ConditionalOnRole(Role.API)
class BoardFeeds {

    private static final long BYTES_FOR_A_FEED = 100_000;

    private final BoardFeed.FeedServices services;
    private final EventStreams streams;
    private final MemoryBudget budget;
    private final Map<EventStream, BoardFeed> open = new ConcurrentHashMap<>();

    BoardFeeds(BoardFeed.FeedServices services, EventStreams streams, MemoryBudget budget) {
        this.services = services;
        this.streams = streams;
        this.budget = budget;
    }

    SseEmitter open(Caller caller, Supplier<BoardStore.Board> board, Viewer viewer, @Nullable String timeZone) {
        var feed = new BoardFeed(services, board, viewer, Times.zone(timeZone));
        long points = BoardLayout.of(board.get(), viewer, services.catalogs().fresh()).tiles().stream()
                .mapToLong(tile -> tile.points().size())
                .sum();
        EventStream stream = streams.open(caller, feed);
        Allowance.Claim memory = budget.of(MemoryUse.LIVE_FEEDS).claim(caller.account());
        stream.onClose(() -> {
            open.remove(stream);
            memory.close();
        });
        try {
            memory.resize(BYTES_FOR_A_FEED + 300 * points);
        } catch (Problem e) {
            stream.finish();
            throw e;
        }
        open.put(stream, feed);
        stream.signal();
        return stream.emitter();
    }

    @Bean
    Loop boardTicks() {
        return Loop.every(
                "board-ticks",
                Duration.ofSeconds(1),
                () -> open.forEach((stream, feed) -> {
                    feed.tick();
                    stream.signal();
                }));
    }
}
