package dev.sluice.system.platform;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.sluice.testing.Programs;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One run of the jar's command line. */
record CommandRun(Process process, Path out, Path err) {
    static CommandRun start(Path folder, Map<String, String> environment, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Programs.JAVA, "-XX:TieredStopAtLevel=1", "-jar", System.getProperty("sluice.jar")));
        command.addAll(List.of(arguments));
        Path logs = Scratch.folder();
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(logs.resolve("out").toFile())
                .redirectError(logs.resolve("err").toFile());
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            Scratch.closeAtExit(process::destroyForcibly);
            return new CommandRun(process, logs.resolve("out"), logs.resolve("err"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    CommandRun exitsWith(int code) {
        assertThat(process.onExit().orTimeout(3, TimeUnit.MINUTES).join().exitValue())
                .as(() -> output() + errors())
                .isEqualTo(code);
        return this;
    }

    String output() {
        return contentOf(out.toFile(), UTF_8);
    }

    String errors() {
        return contentOf(err.toFile(), UTF_8);
    }
}
