package dev.sluice.system.values;

import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.system.Project;
import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Response;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineProtocolIT {

    private static final long SECOND = at(0).getEpochSecond();

    private final Site site = Site.with();
    private final Api anonymous = Installation.shared().node().anonymous();
    private final String key = site.api().headers().get("Authorization").substring("Bearer ".length());

    @Test
    void theInfluxCommandImportsAGzippedFileAndInsertsALine() throws IOException {
        Path file = Scratch.folder().resolve("dump.gz");
        try (var out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write("# DML\n# CONTEXT-DATABASE: any\nboiler flow=61.5 %d\nboiler flow=62 %d\n"
                    .formatted(SECOND, SECOND + 1)
                    .getBytes(UTF_8));
        }

        influx("-import", "-compressed", "-path", file.toString(), "-precision", "s");
        influx("-database", "any", "-execute", "insert plant,device=pump\\ 1,line=a running=true,starts=7i");

        eventually()
                .untilAsserted(() -> assertThat(site.history("boiler", "flow"))
                        .map(value -> value.get("value") + " " + value.get("at").asString())
                        .containsExactly("61.5 " + at(0), "62.0 " + at(1)));
        awaitLatest("pump 1", "plant.running,line=a true", "plant.starts,line=a 7");
    }

    @Test
    void theNpmClientWritesEveryKindOfValueWithItsEscapes() {
        String script = """
                import { InfluxDB, Point } from '@influxdata/influxdb-client';
                const [url, token, second] = process.argv.slice(1);
                const writer = new InfluxDB({ url, token }).getWriteApi('org', 'bucket', 'us', { gzipThreshold: 1, maxRetries: 0 });
                writer.writePoint(new Point('my room').tag('z', 'a b,c=d').tag('floor', 'é').floatField('a b', -1.5e-7).uintField('count', 12)
                  .booleanField('on', false).stringField('note', 'say "hi",\\n\\\\ x=1').timestamp(second + '000999'));
                await writer.flush();
                writer.writeRecord('my\\\\ room broken');
                await writer.close().catch((error) => console.log(error.statusCode, error.code, error.message));
                """;

        String output = Programs.run(new ProcessBuilder(
                        Project.program("node").toString(),
                        "--input-type=module",
                        "-e",
                        script,
                        anonymous.address().toString(),
                        key,
                        "" + SECOND)
                .directory(Project.file("system-tests").toFile()));

        assertThat(output).contains("400 partial-write", "line 1", "not line protocol");
        awaitLatest(
                "my room",
                "a b,floor=é,z=a b,c=d -1.5E-7",
                "count,floor=é,z=a b,c=d 12",
                "note,floor=é,z=a b,c=d \"say \\\"hi\\\",\\n\\\\ x=1\"",
                "on,floor=é,z=a b,c=d false");
        assertThat(site.latest("my room"))
                .allMatch(value -> value.get("at").asString().equals(at(0).toString()));
    }

    @Test
    void aFaultyLineCostsOnlyItselfSinceClientsDropABatchThatGetsA400() {
        site.api()
                .put("/devices/off", Map.of("protocol", "push", "enabled", false))
                .ok();

        Response reply = write(
                        "?precision=s",
                        "m a=1 %1$d\r\n\nm a=oops %1$d\nm b=2 1\noff a=1 %1$d\nbad/name a=1\nm c=\"open\nm d=18446744073709551615u %1$d"
                                .formatted(SECOND))
                .expect(400);

        assertThat(reply.json().get("error").asString())
                .startsWith("partial write: 2 values were stored")
                .contains(
                        "line 3", "line 4", "retention", "line 5", "disabled", "line 6", "not a valid name", "line 7");
        awaitLatest("m", "a 1.0", "d 18446744073709551615");
        assertThat(site.api().get("/devices/off").json().get("enabled").asBoolean())
                .isFalse();
    }

    @Test
    void whatWaitingMendsIsA503AndAFullQuotaOfPointsStopsOnlyNewOnes() {
        write("", "m a=1").expect(204);
        quotas(Map.of("points", 1));
        assertThat(write("", "m a=2,b=2").expect(400).body()).contains("1 values were stored", "quota of 1 points");
        awaitLatest("m", "a 2.0");

        quotas(Map.of("valuesPerSecond", 0));
        Response refusal = write("", "m a=3").expect(503);
        assertThat(refusal.header("Retry-After")).isNotEmpty();
        assertThat(refusal.body()).contains("values a second");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/write", "/api/v2/write"})
    void itNeedsAKeyThatMayIngest(String route) {
        anonymous.send("POST", route, "text/plain", "m a=1").expect(401);
        anonymous
                .withHeader("Authorization", "Token unknown")
                .send("POST", route, "text/plain", "m a=1")
                .expect(401);
        anonymous
                .withHeader("Authorization", "Basic !")
                .send("POST", route, "text/plain", "m a=1")
                .expect(401);
        site.customer()
                .withScopes("read", "configure")
                .send("POST", route, "text/plain", "m a=1")
                .expect(403);
        anonymous.withHeader("Authorization", "Token " + key).get("/devices").expect(401);

        site.customer()
                .withScopes("ingest")
                .send("POST", route + "?precision=days", "text/plain", "m a=1")
                .expect(400);
        site.customer()
                .withScopes("ingest")
                .send("POST", route + "?db=any&bucket=any", "text/plain", "m a=1")
                .expect(204);
    }

    /** With the type that curl gives a body. */
    private Response write(String query, String lines) {
        return site.api().send("POST", "/write" + query, "application/x-www-form-urlencoded", lines);
    }

    private void quotas(Map<String, Integer> quotas) {
        site.customer()
                .admin()
                .put("/admin/tenants/" + site.customer().name() + "/quotas", quotas)
                .ok();
    }

    private void influx(String... arguments) {
        var command = new ArrayList<>(List.of(
                Project.program("influx").toString(),
                "-host",
                "127.0.0.1",
                "-port",
                "" + anonymous.address().getPort(),
                "-username",
                "any",
                "-password",
                key));
        Collections.addAll(command, arguments);
        Programs.run(new ProcessBuilder(command));
    }

    private void awaitLatest(String device, String... expected) {
        eventually()
                .untilAsserted(() -> assertThat(site.latest(device))
                        .map(value -> value.get("point").asString() + " " + value.get("value"))
                        .containsExactly(expected));
    }
}
