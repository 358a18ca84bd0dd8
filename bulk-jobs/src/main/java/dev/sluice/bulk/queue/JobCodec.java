package dev.sluice.bulk.queue;

import dev.sluice.bulk.item.Job;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * A job as a member of a sorted set: a line of numbers that starts with its ready score, then a line for each item.
 * Every owner empties the queues first, so only the process that wrote a job ever reads it.
 */
final class JobCodec {

    private JobCodec() {}

    static String encode(ScoreRange scores, Job job) {
        StringBuilder text = new StringBuilder(job.chars() + 48)
                .append(scores.score(job.first()))
                .append(' ')
                .append(job.first())
                .append(' ')
                .append(job.last())
                .append(' ')
                .append(job.attempts())
                .append(' ')
                .append(job.deferredSince());
        for (Job.Entry entry : job.entries()) {
            text.append('\n').append(entry.index()).append(' ').append(entry.json());
        }
        return text.toString();
    }

    static Job decode(String text) {
        Iterator<String> lines = text.lines().iterator();
        String[] head = lines.next().split(" ", -1);
        List<Job.Entry> entries = new ArrayList<>();
        lines.forEachRemaining(line -> {
            int space = line.indexOf(' ');
            entries.add(new Job.Entry(Integer.parseInt(line, 0, space, 10), line.substring(space + 1)));
        });
        return new Job(
                Integer.parseInt(head[1]),
                Integer.parseInt(head[2]),
                Integer.parseInt(head[3]),
                0,
                Long.parseLong(head[4]),
                entries);
    }
}
