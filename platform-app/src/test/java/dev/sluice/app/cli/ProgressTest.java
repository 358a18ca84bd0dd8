package dev.sluice.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ProgressTest {
    private static final long SECOND = 1_000_000_000L;
    private final StringWriter shown = new StringWriter();

    @Test
    void aTerminalGetsABarWithTheRateAndTheTimeLeft() {
        var progress = new Progress(new PrintWriter(shown), true);

        progress.show(running(10_000), 0, false);
        progress.show(running(7_500), 25 * SECOND, false);

        assertThat(shown.toString())
                .endsWith("\r[#####---------------] 2,500 of 10,000, 0 failed, 100/s, 1:15 left\u001b[K");
    }

    @Test
    void aLogGetsAPlainLineNowAndThen() {
        var progress = new Progress(new PrintWriter(shown), false);

        IntStream.range(0, 7).forEach(second -> progress.show(running(10_000 - 100 * second), second * SECOND, false));

        assertThat(shown.toString().lines())
                .containsExactly("0 of 10,000, 0 failed, running", "500 of 10,000, 0 failed, 100/s, 1:35 left");
    }

    private static JsonNode running(int pending) {
        return Client.JSON.valueToTree(Map.of("status", "running", "total", 10_000, "pending", pending, "failed", 0));
    }
}
