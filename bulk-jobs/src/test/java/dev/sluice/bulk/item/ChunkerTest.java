package dev.sluice.bulk.item;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ChunkerTest {

    @Property(tries = 40, seed = "3")
    void everyItemIsInExactlyOneJob(
            @ForAll @IntRange(min = 1, max = 3000) int count,
            @ForAll @IntRange(min = 1, max = 1000) int batchSize,
            @ForAll @IntRange(max = 3000) int padding) {
        List<Job.Entry> items = IntStream.range(0, count)
                .mapToObj(index -> new Job.Entry(index, "{\"" + "é".repeat(padding) + "\":" + index + "}"))
                .toList();

        List<Job> jobs = jobs(batchSize, items.stream().map(Job.Entry::json));

        assertThat(jobs.stream().flatMap(job -> job.entries().stream()).toList())
                .isEqualTo(items);
        assertThat(jobs.subList(0, jobs.size() - 1))
                .allMatch(job -> job.entries().size() == batchSize
                        || job.chars() + job.entries().size() >= Chunker.MAX_JOB_CHARS);
    }

    @Test
    void aBatchOfHugeItemsIsCutShort() {
        List<Job> jobs =
                jobs(1000, Stream.generate(() -> "x".repeat(256 * 1024)).limit(10));

        assertThat(jobs).extracting(job -> job.entries().size()).containsExactly(4, 4, 2);
    }

    @Test
    void aJobKeepsItsRangeAndAttemptsWhenSomeOfItsItemsAreDone() {
        Chunk chunk = new Chunk(10, 4, "a\nb\nc\nd\n", "");
        Map<Integer, Outcome> outcomes = Map.of(
                10, new Outcome(10, ItemStatus.SUCCEEDED, 1, null, null, null, 0, 0),
                11, new Outcome(11, ItemStatus.PENDING, 2, "e", "e", null, 500, 400));
        Job retry = new Job(10, 11, 2, 500, 400, List.of(new Job.Entry(11, "b")));

        assertThat(chunk.openJobs(2, null, outcomes, true))
                .containsExactly(
                        retry, new Job(12, 13, 0, 0, 0, List.of(new Job.Entry(12, "c"), new Job.Entry(13, "d"))));
        assertThat(chunk.openJobs(2, null, outcomes, false)).containsExactly(retry);
    }

    @Test
    void underAnOrderNoBatchHoldsTwoItemsOfARecord() {
        Chunk chunk = new Chunk(0, 5, "{\"k\":7}\n{\"k\":\"7\"}\n{\"k\":8}\n{\"k\":7}\n{\"k\":8}\n", "");

        assertThat(chunk.openJobs(5, "k", Map.of(), true))
                .map(job -> job.entries().stream().map(Job.Entry::index).toList())
                .containsExactly(List.of(0, 2), List.of(1, 4), List.of(3));
    }

    @Test
    void eachItemKeepsItsLine() {
        for (List<Long> lines : List.of(List.of(4L, 5L, 6L), List.of(2L, 2L, 4L))) {
            List<Chunk> chunks = new ArrayList<>();
            Chunker chunker = new Chunker(1, chunks::add);
            lines.forEach(line -> chunker.add(line, "{}"));
            chunker.flush();

            assertThat(chunks.get(0).lineNumbers()).isEqualTo(lines);
        }
    }

    private static List<Job> jobs(int batchSize, Stream<String> items) {
        List<Job> jobs = new ArrayList<>();
        Chunker chunker = new Chunker(batchSize, chunk -> jobs.addAll(chunk.openJobs(batchSize, null, Map.of(), true)));
        items.forEach(json -> chunker.add(1, json));
        chunker.flush();
        return jobs;
    }
}
