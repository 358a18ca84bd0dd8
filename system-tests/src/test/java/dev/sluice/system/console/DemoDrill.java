package dev.sluice.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.system.Project;
import dev.sluice.testing.Api;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What a newcomer meets: the demo, the manual's examples, and the dashboard and alert rules. */
class DemoDrill {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @AutoClose("terminate")
    private static SluiceNode demo;

    @BeforeAll
    static void start() throws IOException {
        demo = Demo.start();
    }

    @Test
    void aPoolGrowsWhileASmallGroupOvertakesAndDevicesReport() {
        Api admin = demo.admin();
        await().atMost(PATIENCE).untilAsserted(() -> {
            assertThat(admin.get("/admin/scaling-decisions").items())
                    .anyMatch(decision ->
                            decision.get("to").asInt() > decision.get("from").asInt());
            assertThat(admin.get("/admin/task-groups?q=Password&status=completed")
                            .items())
                    .isNotEmpty();
            assertThat(admin.get("/admin/task-groups?q=Newsletter").items())
                    .anyMatch(group -> group.get("failed").asInt() > 0);
            assertThat(admin.get("/devices?status=online").items())
                    .anyMatch(device -> device.get("name").asString().equals("main-meter"));
            assertThat(admin.get("/alarms").items()).isNotEmpty();
        });
    }

    @Test
    void thePrintedCommandWorks() {
        Project.program("curl");
        String printed = demo.output()
                .lines()
                .filter(line -> line.strip().startsWith("curl "))
                .findAny()
                .orElseThrow();
        assertThat(Programs.run("bash", "-c", printed)).contains("\"total\":1");
    }

    static Stream<ManualPage> pagesWithExamples() {
        return ManualPage.all().filter(page -> !page.blocks("sh").isEmpty());
    }

    @ParameterizedTest
    @MethodSource("pagesWithExamples")
    void anExamplePrintsWhatItsPageShows(ManualPage page) throws IOException {
        Project.program("curl");
        Project.program("jq");
        Path folder = Scratch.folder();
        // The real launcher would build the jar again.
        Path launcher = Files.writeString(
                folder.resolve("sluice"),
                "#!/bin/sh\nexec '%s/bin/java' -XX:TieredStopAtLevel=1 -jar '%s' \"$@\"\n"
                        .formatted(System.getProperty("java.home"), System.getProperty("sluice.jar")));
        assertThat(launcher.toFile().setExecutable(true)).isTrue();
        Files.createSymbolicLink(folder.resolve("examples"), Project.file("examples"));
        String setUp =
                new ManualPage(Project.file("docs/examples.md")).blocks("sh").get(0);
        Files.writeString(
                folder.resolve("steps"),
                ("exec 2>&1\n" + setUp + String.join("", page.blocks("sh")))
                        .replace("http://127.0.0.1:8080", demo.address().toString())
                        .replace("the-tenant-key-that-the-demo-printed", Demo.tenantKey(demo))
                        .replace("the-admin-key-that-the-demo-printed", SluiceNode.ADMIN_KEY));

        assertThat(Programs.run(new ProcessBuilder("timeout", "120", "bash", "-euo", "pipefail", "steps")
                        .directory(folder.toFile())))
                .containsSubsequence(
                        page.blocks("text").stream().flatMap(String::lines).toList());
    }

    @Test
    void everyMetricAndLabelThatTheAlertRulesAndTheDashboardNameExists() {
        List<String> queries = new ArrayList<>(YAMLMapper.shared()
                .readTree(Project.file("helm/files/alert-rules.yaml"))
                .findValuesAsString("expr"));
        queries.addAll(JsonMapper.shared()
                .readTree(Project.file("helm/files/dashboard.json"))
                .findValuesAsString("expr"));
        String all = String.join("\n", queries);
        Set<String> metrics = matches(all, "(?<![$\\w])([a-z]+(?:_[a-z]+)+)\\b(?!\\()");
        Set<String> labels = matches(String.join(",", matches(all, "(?:by \\(|\\{)([a-z, ]+)")), "([a-z]+)");
        // Prometheus adds these.
        labels.removeAll(Set.of("instance", "job"));

        assertThat(metrics).hasSizeGreaterThan(15);
        await().atMost(PATIENCE).untilAsserted(() -> {
            String scrape = demo.admin().get("/actuator/prometheus").ok().body();
            assertThat(matches(scrape, "(?m)^(\\w+)")).containsAll(metrics);
            assertThat(matches(scrape, "(\\w+)=\"")).containsAll(labels);
        });
    }

    private static Set<String> matches(String text, String pattern) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
