package dev.sluice.core.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class SharedCommitsTest {
    private final List<List<String>> commits = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> firstMayEnd = new CompletableFuture<>();
    private final SharedCommits<String, String> shared =
            new SharedCommits<>(this::commit, IllegalArgumentException.class::isInstance);

    @Test
    void thoseThatWaitShareTheNextCommitAndEachGetsItsOwnResult() {
        List<CompletableFuture<String>> results = submitInTurn("a", "b", "c");

        assertThat(results).map(CompletableFuture::join).containsExactly("a!", "b!", "c!");
        assertThat(commits).containsExactly(List.of("a"), List.of("b", "c"));
    }

    @Test
    void aRefusalReachesOnlyWhoCausedIt() {
        List<CompletableFuture<String>> results = submitInTurn("a", "b", "refused", "c");

        assertThat(results.get(1).join()).isEqualTo("b!");
        assertThatThrownBy(results.get(2)::join).hasCauseInstanceOf(IllegalArgumentException.class);
        assertThat(results.get(3).join()).isEqualTo("c!");
    }

    @Test
    void aCommitThatMayHaveGoneThroughIsNotRepeated() {
        List<CompletableFuture<String>> results = submitInTurn("a", "b", "lost");

        assertThatThrownBy(results.get(1)::join).hasCauseInstanceOf(IllegalStateException.class);
        assertThatThrownBy(results.get(2)::join).hasCauseInstanceOf(IllegalStateException.class);
        assertThat(commits).hasSize(2);
    }

    /** All but the first arrive during its commit. */
    private List<CompletableFuture<String>> submitInTurn(String... values) {
        List<CompletableFuture<String>> results = new ArrayList<>();
        for (String value : values) {
            results.add(CompletableFuture.supplyAsync(() -> shared.submit(value), task -> {
                Thread thread = new Thread(task);
                thread.start();
                await().until(() -> thread.getState() == Thread.State.WAITING);
            }));
        }
        firstMayEnd.complete(null);
        return results;
    }

    private List<String> commit(List<String> values) {
        commits.add(values);
        firstMayEnd.join();
        if (values.contains("refused")) {
            throw new IllegalArgumentException();
        }
        if (values.contains("lost")) {
            throw new IllegalStateException();
        }
        return values.stream().map(value -> value + "!").toList();
    }
}
