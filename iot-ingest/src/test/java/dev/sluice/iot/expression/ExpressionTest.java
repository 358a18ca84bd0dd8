package dev.sluice.iot.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
 point("a") + 0.2; 0.1; 0.3
 point("a") / 2; 5; 2.5
 point("a") == 2.0; 2; true
 point("a") + 1; 9007199254740993; 9007199254740994
 -point("a") * 2 - -1; 3; -5
 point("a") == true && !(point("a") > 1 || false); 1; true
 (point("a") > 0) + (point("a") > 1); 5; 2
 if(point("a") == 0, 0, 1 / point("a")); 0; 0
 if(point('d', 'a') < 0, "low", "high"); -1; low
 max(0, abs(point("a")), 2) + min(1, 2); -7; 8
 """)
    void itGives(String text, BigDecimal input, String result) {
        var expression = new Expression(text);

        assertThat(expression.evaluate(
                        Collections.nCopies(expression.references().size(), input)))
                .hasToString(result);
    }

    @Test
    void textIsNeverTakenForANumber() {
        assertThat(new Expression("point('a') == 'on'").evaluate(List.of("on"))).isEqualTo(true);
        assertThatThrownBy(() -> new Expression("point('a') == 1").evaluate(List.of("1")))
                .isInstanceOf(NoResult.class)
                .hasMessageContaining("is text");
        assertThatThrownBy(() -> new Expression("1 / point('a')").evaluate(List.of(BigDecimal.ZERO)))
                .hasMessage("division by zero");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
 point("a") + supply; at character 14: "supply" means nothing
 point("a") + sqrt(2); at character 14: undefined function
 point("a").getClass(); at character 11
 point("a") ^ 999999; at character 12
 point("a") * 1e999999999; at character 14
 point(1); at character 1
 rate(point("a"), "soon"); at character 18
 rate(point("a") + 1, "1m"); at character 1
 if(point("a"), 1); at character 1
 (point("a"); at character
 1 + 2; reads no point
 """)
    void aFaultIsNamedWithItsPlace(String text, String fault) {
        assertThatThrownBy(() -> new Expression(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(fault);
    }

    @Property(seed = "35", tries = 20_000)
    void anyTextIsRefusedOrGivesAValueOrAReason(@ForAll long seed) {
        var random = new Random(seed);
        List<String> words = List.of(
                "point('a')",
                "point('a')",
                "point(",
                "if(",
                "abs(",
                "min(",
                "(",
                ")",
                ")",
                ",",
                "+",
                "-",
                "*",
                "/",
                "!",
                "&&",
                "==",
                "'x'",
                "0",
                "2.5",
                " ");
        String text = random.ints(1 + random.nextInt(9), 0, words.size())
                .mapToObj(words::get)
                .collect(Collectors.joining());

        assertThat(Assertions.catchThrowable(() -> {
                    var expression = new Expression(text);
                    expression.evaluate(
                            Collections.nCopies(expression.references().size(), BigDecimal.TEN));
                }))
                .as(text)
                .matches(thrown ->
                        thrown == null || thrown instanceof NoResult || thrown instanceof IllegalArgumentException);
    }
}
