package dev.sluice.iot.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class GlobTest {

    @Property(seed = "1", tries = 3000)
    void matchesAsTheRegularExpressionWould(
            @ForAll @Chars({'a', '.', '*'}) @StringLength(max = 6) String pattern,
            @ForAll @Chars({'a', '.'}) @StringLength(max = 6) String text) {
        assertThat(new Glob(pattern).matches(text))
                .isEqualTo(text.matches(pattern.replace(".", "\\.").replace("*", ".*")));
    }

    @Test
    void aPointIsSelectedOnlyByAPatternWhoseDeviceMatches() {
        var selector = PointSelector.parse(List.of(new PointPattern("ahu-*", "temp"), new PointPattern("meter", "k*")));

        assertThat(selector.matches("ahu-1", "temp")).isTrue();
        assertThat(selector.matches("meter", "kw")).isTrue();
        assertThat(selector.matches("ahu-1", "kw")).isFalse();
        assertThat(selector.pointsOf("chiller")).isEmpty();
    }
}
