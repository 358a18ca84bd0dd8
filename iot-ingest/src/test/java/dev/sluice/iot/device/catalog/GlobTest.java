package dev.sluice.iot.device.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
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

        assertThat(selector.matches("ahu-1", "temp", any -> Map.of())).isTrue();
        assertThat(selector.matches("meter", "kw", any -> Map.of())).isTrue();
        assertThat(selector.matches("ahu-1", "kw", any -> Map.of())).isFalse();
        assertThat(selector.pointsOf("chiller", any -> Map.of())).isEmpty();
    }

    @Property(seed = "1", tries = 1000)
    void theDevicesFoundByPrefixAreThoseThatMatch(
            @ForAll @Size(min = 1, max = 4)
                    List<@Chars({'a', 'b', '*'}) @StringLength(min = 1, max = 4) String> patterns,
            @ForAll @Size(max = 20) List<@Chars({'a', 'b'}) @StringLength(max = 4) String> names) {
        var selector = PointSelector.parse(
                patterns.stream().map(device -> new PointPattern(device, "*")).toList());
        var byName = new TreeMap<String, String>();
        names.forEach(name -> byName.put(name, name));

        List<String> matching = byName.keySet().stream()
                .filter(name -> patterns.stream().anyMatch(pattern -> new Glob(pattern).matches(name)))
                .toList();
        assertThat(selector.devicesIn(byName)).map(Map.Entry::getKey).containsExactlyInAnyOrderElementsOf(matching);
        assertThat(byName.keySet())
                .filteredOn(name -> selector.matches(name, "p", any -> Map.of()))
                .isEqualTo(matching);
    }
}
