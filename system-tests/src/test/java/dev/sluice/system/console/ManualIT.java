package dev.sluice.system.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.sluice.system.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What can be checked of the manual without running it. {@link DemoDrill} runs its examples. */
class ManualIT {
    /** These explain, or show code that other tests run. */
    private static final Set<String> WITHOUT_COMMANDS = Set.of(
            "CHANGELOG.md",
            "architecture.md",
            "bulk-internals.md",
            "values-internals.md",
            "glossary.md",
            "performance.md",
            "contributing.md",
            "plug-ins.md");

    @Test
    void everyPageHasAnExampleWithItsOutput() {
        assertThat(ManualPage.all())
                .filteredOn(page -> !WITHOUT_COMMANDS.contains(page.toString()))
                .isNotEmpty()
                .allMatch(page ->
                        !page.blocks("sh").isEmpty() && !page.blocks("text").isEmpty());
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() {
        assertThat(ManualPage.all())
                .allSatisfy(page -> assertThat(page.links()).allSatisfy(link -> {
                    String[] parts = link.split("#");
                    Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
                    assertThat(target).exists();
                    if (parts.length > 1) {
                        assertThat(new ManualPage(target).anchors()).contains(parts[1]);
                    }
                }));
    }

    @Test
    void codeIsQuotedFromTheExampleProjects() throws IOException {
        String examples;
        try (Stream<Path> files = Files.walk(Project.file("examples"))) {
            examples = files.filter(file -> file.toString().matches(".*\\.(java|m?js|py)"))
                    .filter(file -> !file.toString().matches(".*/(node_modules|target)/.*"))
                    .map(file -> withoutSpaces(contentOf(file.toFile(), UTF_8)))
                    .collect(Collectors.joining());
        }

        assertThat(ManualPage.all().flatMap(page -> page.blocks("java|js|python").stream()))
                .isNotEmpty()
                .allMatch(block -> examples.contains(withoutSpaces(block)));
    }

    private static String withoutSpaces(String code) {
        return code.replaceAll("\\s", "");
    }
}
