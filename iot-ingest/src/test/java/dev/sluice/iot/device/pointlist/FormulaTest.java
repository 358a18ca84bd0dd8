package dev.sluice.iot.device.pointlist;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormulaTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            x                                    | 1     | 0   |
            x / 10                               | 0.1   | 0   |
            return x * 0.1 - 40;                 | 0.1   | -40 |
            (x - 400) / 4                        | 0.25  | -100|
            -x                                   | -1    | 0   |
            x * Math.pow(10, -2)                 | 0.01  | 0   |
            x * Math.pow(10, sf['40075'])        | 1     | 0   | 40075
            x * Math.pow(10, sf["40095"] - 3)    | 0.001 | 0   | 40095
            x * Math.pow(10, sf[7]) / 1000 + 2   | 0.001 | 2   | 7
            """)
    void reducesToAScaleAndAnOffset(String text, String scale, String offset, String factor) {
        Formula formula = Formula.parse(text).orElseThrow();

        assertThat(formula.scale()).isEqualByComparingTo(scale);
        assertThat(formula.offset()).isEqualByComparingTo(offset);
        assertThat(formula.scaleFactorAddress()).isEqualTo(factor);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x * x",
                "1 / x",
                "x / 0",
                "5",
                "x > 32767 ? x - 65536 : x",
                "Math.round(x)",
                "x & 255",
                "x * sf['1']",
                "(x + 1) * Math.pow(10, sf['1'])",
                "x / Math.pow(10, sf['1'])",
                "x * 1 000",
                "x * 0x10 *",
                "x * 1e99999",
                "x ** 2",
                "x * 1e-90 * 1e-90"
            })
    void refusesEverythingElse(String text) {
        assertThat(Formula.parse(text)).isEmpty();
    }
}
