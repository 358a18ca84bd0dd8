package dev.sluice.bulk.item;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Packs items into chunks. A chunk ends where a job ends, unless the job itself grows too large to send. */
public final class Chunker {

    static final int USUAL_ITEMS = 250;
    static final int USUAL_CHARS = 64 * 1024;
    public static final int MAX_JOB_CHARS = 1024 * 1024;

    private final int batchSize;
    private final Consumer<Chunk> sink;
    private final StringBuilder text = new StringBuilder();
    private final List<Long> lines = new ArrayList<>();
    private int firstIndex;
    private int count;

    public Chunker(int batchSize, Consumer<Chunk> sink) {
        this.batchSize = batchSize;
        this.sink = sink;
    }

    public void add(long line, String json) {
        lines.add(line);
        text.append(json).append('\n');
        count++;
        boolean jobEnds = count % batchSize == 0;
        if (text.length() >= MAX_JOB_CHARS || (jobEnds && (count >= USUAL_ITEMS || text.length() >= USUAL_CHARS))) {
            flush();
        }
    }

    public void flush() {
        if (count > 0) {
            sink.accept(new Chunk(firstIndex, count, text.toString(), sourceLines()));
            lines.clear();
            firstIndex += count;
            count = 0;
            text.setLength(0);
        }
    }

    public int total() {
        return firstIndex + count;
    }

    private String sourceLines() {
        boolean consecutive = IntStream.range(0, count).allMatch(i -> lines.get(i) == lines.get(0) + i);
        return lines.stream()
                .limit(consecutive ? 1 : count)
                .map(String::valueOf)
                .collect(Collectors.joining(","));
    }
}
