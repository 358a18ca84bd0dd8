package dev.sluice.core.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DecimalsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UNSTATED     | 0,1       | 0.1
            UNSTATED     | 0,001     | 0.001
            UNSTATED     | 1.250     | 1.25
            UNSTATED     | 1,234.5   | 1234.5
            UNSTATED     | 1.234,5   | 1234.5
            UNSTATED     | 1,00E-02  | 0.01
            UNSTATED     | −40       | -40
            DOUBTFUL     | 0.001     | 0.001
            COMMA_LIKELY | 1,250     | 1.25
            COMMA        | 1.250     | 1250
            COMMA        | 1,250     | 1.25
            POINT        | 1,250     | 1250
            """)
    void readsWhatHasOneMeaning(Decimals decimals, String written, BigDecimal value) {
        assertThat(decimals.parse(written)).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"UNSTATED|1,000", "DOUBTFUL|1,000", "DOUBTFUL|1.000", "COMMA_LIKELY|1.000"})
    void refusesWhatHasTwo(Decimals decimals, String written) {
        assertThatThrownBy(() -> decimals.parse(written)).hasMessageContaining("decimal=comma");
    }

    @ParameterizedTest
    @ValueSource(strings = {"NaN", "1e999999999", "1,2,3", "10 V", "--1"})
    void refusesWhatIsNoNumber(String written) {
        assertThatThrownBy(() -> Decimals.UNSTATED.parse(written)).hasMessageContaining("not a number");
    }
}
