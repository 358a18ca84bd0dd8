package dev.sluice.iot.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.iot.value.Samples;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueJson;
import java.util.List;
import org.junit.jupiter.api.Test;

class MailboxTest {

    private static Value value(String point, long at) {
        return Value.of("meter", point, Samples.good(at, at));
    }

    @Test
    void aClientThatLagsGetsOneEventWithTheNewestOfEachPoint() {
        var mailbox = new Mailbox();
        for (List<Value> event :
                List.of(List.of(value("a", 1), value("b", 1)), List.of(value("a", 2)), List.of(value("a", 3)))) {
            mailbox.put(event, ValueJson.write(event));
        }

        assertThat(ValueJson.read(mailbox.poll())).containsExactly(value("a", 3), value("b", 1));
        assertThat(mailbox.poll()).isNull();
    }
}
