package dev.sluice.system.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.contentOf;

import dev.sluice.system.Project;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A page of the manual. Its sh blocks are commands, and its text blocks what they print. */
record ManualPage(Path file) {
    static Stream<ManualPage> all() {
        return Stream.concat(
                        Stream.of("README.md", "CHANGELOG.md").map(Project::file),
                        Stream.of(Project.file("docs").toFile().listFiles())
                                .map(File::toPath)
                                .sorted())
                .filter(file -> file.toString().endsWith(".md"))
                .map(ManualPage::new);
    }

    String text() {
        return contentOf(file.toFile(), UTF_8);
    }

    /** @param languages a regular expression */
    List<String> blocks(String languages) {
        return find("(?sm)^```(?:" + languages + ")\n(.*?)^```");
    }

    /** Those within the project. */
    List<String> links() {
        return find("]\\((?!https?:)([^) ]+)\\)");
    }

    List<String> anchors() {
        return find("(?m)^#+ (.*)").stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private List<String> find(String pattern) {
        return Pattern.compile(pattern)
                .matcher(text())
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    @Override
    public String toString() {
        return file.getFileName().toString();
    }
}
