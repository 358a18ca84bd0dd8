package dev.sluice.core.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class WireFormatTest {
    enum Kind {
        BAD_QUALITY,
        INT16
    }

    record Sample(List<Kind> kinds, Duration every, Instant at) {}

    @Test
    void enumsDurationsAndTimesHaveTheirWireSpelling() {
        JsonMapper json = WireFormat.mapper();

        Sample sample = json.readValue(
                "{\"kinds\":[\"bad-quality\",\"int16\"],\"every\":\"120s\",\"at\":\"2030-01-31T09:00:00+09:00\"}",
                Sample.class);

        assertThat(json.writeValueAsString(sample))
                .isEqualTo("{\"kinds\":[\"bad-quality\",\"int16\"],\"every\":\"2m\",\"at\":\"2030-01-31T00:00:00Z\"}");
    }

    @Test
    void aTimeWithNoOffsetAndADurationWithNoUnitAreRefused() {
        assertThatThrownBy(() -> Times.parse("2030-01-31T09:00:00")).hasMessageContaining("with an offset");
        assertThatThrownBy(() -> Durations.parse("30")).hasMessageContaining("not a duration");
    }

    @Property(seed = "3")
    void aDurationSurvivesItsSpelling(@ForAll @LongRange(max = 999_999_999) long millis) {
        assertThat(Durations.parse(Durations.format(Duration.ofMillis(millis)))).isEqualTo(Duration.ofMillis(millis));
    }
}
