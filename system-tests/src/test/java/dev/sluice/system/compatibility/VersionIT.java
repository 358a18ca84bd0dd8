package dev.sluice.system.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.system.Project;
import dev.sluice.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class VersionIT {
    private static final String VERSION = System.getProperty("sluice.version");

    @Test
    void theJarTheChartTheChangelogAndTheFixtureNameOneVersion() throws IOException {

        JsonNode chart = YAMLMapper.shared().readTree(Project.file("helm/Chart.yaml"));

        assertThat(Programs.run(Programs.JAVA, "-jar", System.getProperty("sluice.jar"), "--version"))
                .isEqualTo("Sluice " + VERSION + "\n");
        assertThat(chart.get("version").asString()).isEqualTo(VERSION);
        assertThat(chart.get("appVersion").asString()).isEqualTo(VERSION);
        assertThat(Files.readAllLines(Project.file("CHANGELOG.md"))).contains("## " + VERSION);
        assertThat(Fixture.ALL.resolve(VERSION)).isDirectory();
    }
}
