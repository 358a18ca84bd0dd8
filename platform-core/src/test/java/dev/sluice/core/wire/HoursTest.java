package dev.sluice.core.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.OffsetDateTime;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HoursTest {

    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    /** 2030-01-04 is a Friday. The clocks go forward on 2030-03-31, and back on 2030-10-27. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Mon-Fri 08:00-18:00, Sat 09:00-12:00 | 2030-01-04T17:59:59+01:00 | 2030-01-04T17:59:59+01:00
            Mon-Fri 08:00-18:00, Sat 09:00-12:00 | 2030-01-04T18:00:00+01:00 | 2030-01-05T09:00:00+01:00
            Mon-Fri 08:00-18:00, Sat 09:00-12:00 | 2030-01-05T12:00:30+01:00 | 2030-01-07T08:00:00+01:00
            22:00-06:00                          | 2030-01-07T05:00:00+01:00 | 2030-01-07T05:00:00+01:00
            fri 22:00-06:00                      | 2030-01-04T05:00:00+01:00 | 2030-01-04T22:00:00+01:00
            Sun-Mon 0:00-24:00                   | 2030-01-05T23:59:00+01:00 | 2030-01-06T00:00:00+01:00
            08:00-09:00                          | 2030-03-30T09:00:00+01:00 | 2030-03-31T08:00:00+02:00
            02:15-02:45                          | 2030-03-31T00:00:00+01:00 | 2030-04-01T02:15:00+02:00
            02:15-02:45                          | 2030-10-27T02:50:00+02:00 | 2030-10-27T02:15:00+01:00
            """)
    void theNextOpeningFollowsTheZonesClock(String hours, OffsetDateTime now, OffsetDateTime opening) {
        assertThat(new Hours("window", hours, BERLIN).firstFrom(now.toInstant()))
                .isEqualTo(opening.toInstant());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "Mon",
                "8-18",
                "08:00-08:00",
                "24:00-06:00",
                "08:00-25:00",
                "Mo-Fr 08:00-18:00",
                "Mon-Fre 08:00-18:00",
                "08:00-18:00,"
            })
    void whatIsNoHoursIsRefused(String hours) {
        assertThatThrownBy(() -> new Hours("window", hours, BERLIN)).hasMessageStartingWith("window: ");
    }
}
