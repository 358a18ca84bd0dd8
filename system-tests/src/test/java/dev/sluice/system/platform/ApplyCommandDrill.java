package dev.sluice.system.platform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApplyCommandDrill {
    private static final String SITE = """
            templates:
              meter:
                protocol: modbus-tcp
                points:
                  - {name: energy, table: input, address: 0, addressing: wire, type: uint16, scale: 0.1, unit: kWh}
            devices:
              "Zähler 1":
                protocol: modbus-tcp
                host: 127.0.0.1
                enabled: false
                template: meter
              boiler:
                protocol: push
                points:
                  - {name: "no", unit: °C}
                  - {name: "007"}
            subscriptions:
              heat:
                points: [{device: boiler, point: "*"}]
                deliveryReliability: both
                groups:
                  billing: {startFrom: earliest}
            rules:
              hot:
                points: [{device: boiler, point: "no"}]
                condition: above
                threshold: 80
            """;

    private final Installation sluice = Installation.shared();
    private final Customer customer = sluice.newCustomer();
    private final Path folder = Scratch.folder();
    private final Map<String, String> environment =
            new HashMap<>(Map.of("SLUICE_URL", sluice.node().address().toString(), "SLUICE_KEY", SluiceNode.ADMIN_KEY));

    @Test
    void anExportMakesAnotherTenantTheSameAndASecondApplyChangesNothing() throws IOException {
        assertThat(apply(customer, SITE, "--dry-run").exitsWith(0).output())
                .contains("+ devices/boiler", "Would change 6 settings.");
        assertThat(customer.api().get("/devices").items()).isEmpty();
        apply(customer, SITE).exitsWith(0);
        String exported = export(customer);
        Customer other = sluice.newCustomer();

        assertThat(apply(customer, SITE).exitsWith(0).output()).isEqualTo("Nothing to change.\n");
        assertThat(apply(customer, exported, "--prune").exitsWith(0).output()).isEqualTo("Nothing to change.\n");
        apply(other, "\uFEFF" + exported.replace("\n", "\r\n")).exitsWith(0);
        assertThat(export(other)).isEqualTo(exported).contains("Zähler 1", "°C", "billing");
    }

    @Test
    void oneBuildingIsExportedForTheNextAndNoHistoryGoesWithoutItsOwnFlag() throws IOException {
        String buildings = """
  devices:
    a-total:
      protocol: calculated
      labels: {building: b01}
      points: [{name: power, expression: "point('b-main', 'power')"}]
    b-main: {protocol: push, labels: {building: b01}}
    other: {protocol: push}
  boards:
    hall: {tiles: [{type: table, points: [{labels: {building: b01}}, {device: "b-*", point: "*"}]}, {type: alarms}]}
  """;
        apply(customer, buildings).exitsWith(0);

        String one = run("export", "--tenant", customer.name(), "--label", "building:b01")
                .exitsWith(0)
                .output();

        assertThat(one).contains("a-total", "b-main", "hall").doesNotContain("other");
        assertThat(apply(customer, one).exitsWith(0).output()).isEqualTo("Nothing to change.\n");
        assertThat(apply(customer, one, "--prune", "--delete-history")
                        .exitsWith(1)
                        .errors())
                .contains("marked partial");
        String all = one.replace("partial: true", "");
        assertThat(apply(customer, all, "--prune").exitsWith(1).errors()).contains("devices/other", "--delete-history");
        assertThat(apply(customer, all, "--prune", "--delete-history")
                        .exitsWith(0)
                        .output())
                .contains("- devices/other");
    }

    @Test
    void aTemplateThatIsInUseGainsAParameter() throws IOException {
        apply(customer, SITE).exitsWith(0);
        String withRatio = SITE.replace("scale: 0.1", "scale: \"0.1 * ${ct}\"")
                .replace("template: meter", "template: meter\n    parameters: {ct: 40}");

        apply(customer, withRatio).exitsWith(0);

        assertThat(customer.api()
                        .get("/devices/" + Api.encode("Zähler 1").replace("+", "%20") + "/points")
                        .body())
                .contains("\"scale\":4");
    }

    @Test
    void onlyPruneDeletes() throws IOException {
        apply(customer, SITE).exitsWith(0);
        String less = SITE.replace("      - {name: \"007\"}\n", "")
                .replace("billing: {startFrom: earliest}", "")
                .replace("80", "85");

        assertThat(apply(customer, less).exitsWith(0).output())
                .isEqualTo("~ rules/hot\n    threshold: 80 -> 85\nChanged 1 setting.\n");
        assertThat(apply(customer, less, "--prune").exitsWith(0).output())
                .contains("- point 007", "- subscriptions/heat/groups/billing");
        assertThat(customer.api().get("/devices/boiler/points").items()).hasSize(1);
        customer.api().get("/subscriptions/heat/groups/billing").expect(404);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "condition: above|condition: abvoe|26",
                "type: uint16|type: uint17|5",
                "startFrom: earliest|startFrom: soon|22",
                "threshold: 80|condition: below|27",
                "rules:|rulez:|23",
                "enabled: false|enabled: a: b|10"
            })
    void aFaultyFileChangesNothingAndNamesItsLine(String right, String wrong, int line) throws IOException {
        assertThat(apply(customer, SITE.replace(right, wrong)).exitsWith(1).errors())
                .startsWith("sluice: site.yaml:" + line + ": ");

        assertThat(List.of("/devices", "/device-templates", "/subscriptions", "/alarm-rules"))
                .allSatisfy(path -> assertThat(customer.api().get(path).items()).isEmpty());
    }

    @Test
    void anInstallationsSecretsComeFromTheEnvironmentAndAreNeverExported() throws IOException {
        String tenant = "new-" + customer.name();
        Files.writeString(folder.resolve("all.yaml"), """
                actions:
                  %1$s:
                    type: http
                    url: http://127.0.0.1:9/
                    secret: ${SIGNING}
                    tenants: [%1$s]
                limits:
                  %1$s: {ratePerSecond: 5}
                tenants:
                  %1$s:
                    schedules:
                      leap: {action: %1$s, cron: 0 0 29 2 *, timeZone: UTC, items: [{to: A}]}
                """.formatted(tenant));
        assertThat(run("apply", "all.yaml").exitsWith(1).errors()).contains("all.yaml:5: ", "SIGNING");

        environment.put("SIGNING", "the-first-secret-0123456789");
        assertThat(run("apply", "all.yaml").exitsWith(0).output()).endsWith("Changed 4 settings.\n");
        sluice.admin().post("/admin/resources/" + tenant + "/pause").ok();
        assertThat(run("apply", "all.yaml").exitsWith(0).output()).isEqualTo("Nothing to change.\n");
        environment.put("SIGNING", "the-other-secret-0123456789");
        assertThat(run("apply", "all.yaml").exitsWith(0).output())
                .contains("a secret changes")
                .doesNotContain("other-secret");

        String exported = run("export").exitsWith(0).output();
        assertThat(exported)
                .contains("secret: ${ACTIONS_NEW_T_", "ratePerSecond: 5", "leap:")
                .doesNotContain("other-secret", "paused", "to: A");
        assertThat(sluice.admin().get("/admin/resources/" + tenant).body()).contains("\"paused\":true");
        assertThat(run("export", "--only", "schedules", "--with-items")
                        .exitsWith(0)
                        .output())
                .contains("to: A")
                .doesNotContain("ratePerSecond");
    }

    private CommandRun apply(Customer whose, String yaml, String... options) throws IOException {
        Files.writeString(folder.resolve("site.yaml"), yaml);
        return run(Stream.concat(Stream.of("apply", "site.yaml", "--tenant", whose.name()), Stream.of(options))
                .toArray(String[]::new));
    }

    private String export(Customer whose) {
        return run("export", "--tenant", whose.name()).exitsWith(0).output();
    }

    private CommandRun run(String... arguments) {
        return CommandRun.start(folder, environment, arguments);
    }
}
