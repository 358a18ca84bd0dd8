package dev.sluice.iot.live;

import dev.sluice.core.stream.EventStream;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueJson;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one client has yet to be sent. While it keeps up it shares each event's bytes; when it lags, events merge. */
final class Mailbox implements EventStream.Source {

    private List<Value> single = List.of();
    private byte @Nullable [] singleJson;
    private @Nullable NewestValues merged;

    synchronized void put(List<Value> values, byte[] json) {
        if (singleJson == null && merged == null) {
            single = values;
            singleJson = json;
            return;
        }
        if (merged == null) {
            merged = new NewestValues();
            merged.offer(single);
            single = List.of();
            singleJson = null;
        }
        merged.offer(values);
    }

    @Override
    public byte @Nullable [] poll() {
        NewestValues backlog;
        synchronized (this) {
            byte[] json = singleJson;
            backlog = merged;
            single = List.of();
            singleJson = null;
            merged = null;
            if (backlog == null) {
                return json;
            }
        }
        return ValueJson.write(backlog.all());
    }
}
