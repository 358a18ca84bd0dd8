package dev.sluice.system.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.input.Workbook;
import dev.sluice.system.Project;
import dev.sluice.testing.Api;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class SpreadsheetIT {
    private static final String SCHEMA = """
            {"type": "object", "required": ["email"], "properties": {"email": {"type": "string", "format": "email"}, "name": {"type": "string"},
             "amount": {"type": "number"}, "due": {"type": "string", "format": "date"}}}""";
    private static final String CLEAN =
            "email,name,amount,due,zip\na@mail.example,\"Zoë, B\",1250.5,2026-11-02,00123\nb@mail.example,Al,1.125,2026-03-14,+49 1\nc@mail.example,=1+1,7,,\n";

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Bulk bulk = Bulk.to(
            target, Map.of("itemSchema", JsonMapper.shared().readTree(SCHEMA), "retry", Map.of("firstDelay", "10ms")));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "|EMAIL,Name,AMOUNT,Due,zip\na@mail.example,\"Zoë, B\",1250.5,2026-11-02,00123\nb@mail.example,Al,1.125,2026-03-14,+49 1\nc@mail.example,=1+1,7,,",
                "|email;name;amount;due;zip\na@mail.example;Zoë, B;1250,5;02.11.2026;00123\nb@mail.example;Al;1,125;14.03.2026;+49 1\nc@mail.example;=1+1;7; ;",
                "|# Exported, 14 March\n# name, email\nemail,name,amount,due,zip\na@mail.example,\"Zoë, B\",\"1,250.5\",11/02/2026,00123\nb@mail.example,Al,1.125,3/14/2026,+49 1\nc@mail.example,=1+1,7,,",
                "|email, name, amount, due, zip\na@mail.example, \"Zoë, B\", 1250.5, 02/11/2026,00123\nb@mail.example, Al, 1.125, 14/03/2026,+49 1\nc@mail.example, =1+1, 7, ,",
                "&map=email:Adresse,ignore:Notiz&dateOrder=dmy&decimal=comma|Adresse;name;amount;due;zip;Notiz\na@mail.example;Zoë, B;1.250,5;2/11/2026;00123;x\nb@mail.example;Al;1,125;14/3/2026;+49 1;\nc@mail.example;=1+1;7;;;"
            })
    void aFileAsPeopleSaveItGivesTheItemsOfACleanOne(String parametersAndFile) {
        String[] parts = parametersAndFile.split("\\|", 2);

        assertThat(items(parts[0], "text/csv", parts[1])).isEqualTo(items("", "text/csv", CLEAN));
        assertThat(items("", "text/csv", CLEAN).get(0))
                .hasToString(
                        "{\"email\":\"a@mail.example\",\"name\":\"Zoë, B\",\"amount\":1250.5,\"due\":\"2026-11-02\",\"zip\":\"00123\"}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "due\n02/11/2026",
                "due\n02/11/2026\n14/03/2026\n03/14/2026",
                "due\n02.11.2026\n03/14/2026",
                "amount\n1,250",
                "amount\n1,250\n2.5",
                "amount\n1.250\n2,5"
            })
    void aDoubtRefusesTheWholeFileEvenWhereRowsAreSkipped(String column) {
        String file = column.replaceFirst("\n", ";email\n").replaceAll("(?m)(\\d)$", "$1;a@mail.example");

        assertThat(bulk.upload("&onInvalid=skip", "text/csv", file).expect(400).detail())
                .startsWith("line 2, ")
                .contains("could", "Pass ");
    }

    @Test
    void invalidRowsAreCountedOrSkippedAndAreNeverSent() {
        String file = "email,amount\n"
                + IntStream.range(0, 20_000)
                        .mapToObj(n -> (n % 80 == 0 ? "bad" + n : n + "@mail.example") + "," + n + "\n")
                        .collect(Collectors.joining());
        assertThat(bulk.upload("", "text/csv", file).expect(400).detail())
                .startsWith("line 2, email")
                .endsWith("(250 rows are invalid)");
        bulk.register(target.url(), Map.of("itemSchema", JsonMapper.shared().readTree(SCHEMA), "batchSize", 500))
                .ok();
        Group group = bulk.accepted(
                bulk.upload("&onInvalid=skip&pauseAtFailures=10", "text/csv", file + "a@mail.example,1,extra\n"));

        assertThat(group.awaitEnd().get("succeeded").asInt()).isEqualTo(19_750);
        assertThat(group.results("?status=failed"))
                .hasSize(251)
                .allMatch(result -> result.get("errorCode").asString().equals("invalid")
                        && result.get("line").asInt() == result.get("index").asInt() + 2);
        assertThat(bulk.api().get(group.path() + "/failures").items())
                .map(kind -> kind.get("count").asInt())
                .containsExactly(250, 1);
        assertThat(group.control("retry-failed").get("round").asInt()).isOne();
        assertThat(target.calls()).noneMatch(call -> call.body().contains("\"email\":\"bad"));
        assertThat(bulk.accepted(bulk.upload("&onInvalid=skip", "text/csv", "email\nbad\n"))
                        .awaitEnd()
                        .get("failed")
                        .asInt())
                .isOne();
    }

    @Test
    void failedRowsComeBackInTheirOwnColumnsAndGiveTheSameItemsAgain() {
        target.behave(call -> Answer.json(422, "{'error': {'message': '=not verified'}}"));
        Group group = bulk.accepted(
                bulk.upload(
                        "",
                        "text/csv",
                        "EMAIL;name;amount;due;zip\na@mail.example;Zoë, B;1250,5;02.11.2026;00123\n\nb@mail.example;Al;1,125;14.03.2026;+49 1\nc@mail.example;=1+1;7;;"));
        group.awaitEnd();
        byte[] csv = bulk.api().download(group.path() + "/results?status=failed&layout=source");

        assertThat(new String(csv, UTF_8).lines())
                .startsWith("\uFEFFEMAIL;name;amount;due;zip;sluice_line;sluice_status;sluice_error")
                .contains("b@mail.example;Al;1,1250;2026-03-14;'+49 1;4;failed;the target answered 422: =not verified");
        assertThat(items("", "text/csv", csv)).isEqualTo(items("", "text/csv", CLEAN));
        assertThat(items(
                        "",
                        Workbook.MEDIA_TYPE,
                        bulk.api().download(group.path() + "/results?layout=source&format=xlsx")))
                .isEqualTo(items("", "text/csv", CLEAN));
    }

    @Test
    void workbooksGoBothWaysThroughOpenpyxl(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("book.xlsx");
        python(file, """
                book = openpyxl.Workbook()
                book.active.append(["Read me"])
                sheet = book.create_sheet("People")
                for row in [["Renewals"], [], ["Email", "Name", "Amount", "Due", "zip"],
                            ["a@mail.example", "Zo\\u00eb, B", 1250.5, datetime.date(2026, 11, 2), 123],
                            ["b@mail.example", "Al", 1.125, datetime.date(2026, 3, 14), "+49 1"], ["c@mail.example", "=1+1", 7]]:
                    sheet.append(row)
                sheet["E4"].number_format = "00000"
                sheet["B6"].data_type = "s"
                points = book.create_sheet("Points")
                points.append(["name", "address", "type", "scale"])
                points.append(["flow", 40001, "uint16", 1.125])
                book.save(path)""");
        assertThat(items("&sheet=people&decimal=comma", Workbook.MEDIA_TYPE, Files.readAllBytes(file)))
                .isEqualTo(items("", "text/csv", CLEAN));
        bulk.customer()
                .admin()
                .put("/devices/meter", Map.of("protocol", "modbus-tcp", "host", "127.0.0.1", "enabled", false))
                .ok();
        assertThat(bulk.api()
                        .send(
                                "PUT",
                                "/devices/meter/points?sheet=Points&addressing=modicon",
                                Workbook.MEDIA_TYPE,
                                Files.readAllBytes(file))
                        .ok()
                        .json()
                        .at("/points/0/scale")
                        .asDouble())
                .isEqualTo(1.125);

        Group group = bulk.accepted(bulk.upload("&sheet=People", Workbook.MEDIA_TYPE, Files.readAllBytes(file)));
        group.awaitAllSucceeded();
        Files.write(file, bulk.api().download(group.path() + "/results?layout=source&format=xlsx"));
        assertThat(python(file, """
                book = openpyxl.load_workbook(path)
                print([(cell.value, cell.data_type) for cell in (book.active[place] for place in ["E2", "E3", "B4", "C2", "F2"])])
                book.save(path)"""))
                .startsWith("[('00123', 's'), ('+49 1', 's'), ('=1+1', 's'), (1250.5, 'n'), (4, 'n')]");
        assertThat(items("", Workbook.MEDIA_TYPE, Files.readAllBytes(file))).isEqualTo(items("", "text/csv", CLEAN));
    }

    @Test
    void failuresAreGroupedByReasonAndOneSearchShowsEachAttempt() {
        target.behave(call -> {
            int index = call.json().get("index").asInt();
            if (index == 42) {
                return Answer.json(
                        call.json().get("attempt").asInt() < 3 ? 500 : 200,
                        "{'error': 'try " + call.json().get("attempt") + "'}");
            }
            return Answer.json(
                    422,
                    "{'id': 'req_%d', 'error': '%s'}"
                            .formatted(
                                    index,
                                    index < 40 ? "sender u" + index + "@mail.example not verified" : "mailbox full"));
        });
        Group group = bulk.accepted(bulk.upload(
                "",
                "text/csv",
                "email,name\n" + "a@mail.example,A\n".repeat(42) + "\nb@mail.example,\"Zoë \"\"Z\"\"\""));
        group.awaitEnd();

        assertThat(bulk.api().get(group.path() + "/failures").items())
                .map(kind -> kind.get("count") + " " + kind.get("error").asString())
                .containsExactly(
                        "40 the target answered 422: sender u0@mail.example not verified",
                        "2 the target answered 422: mailbox full");
        JsonNode item = bulk.api().get(group.path() + "/items/42").ok().json();
        assertThat(group.results("?q=" + Api.encode("ZOË \"z"))).containsExactly(item);
        assertThat(item.get("line").asInt()).isEqualTo(45);
        assertThat(item.get("failedAttempts"))
                .map(attempt -> attempt.get("error").asString())
                .containsExactly("the target answered 500: try 1", "the target answered 500: try 2");
        assertThat(group.results("?q=.*")).isEmpty();
        Stream.of(-1, 43)
                .forEach(index ->
                        bulk.api().get(group.path() + "/items/" + index).expect(404));
    }

    private JsonNode items(String parameters, String type, Object file) {
        return bulk.api()
                .send("POST", "/task-groups/preview?action=" + bulk.action() + parameters, type, file)
                .ok()
                .json()
                .get("items");
    }

    private static String python(Path file, String script) {
        Project.pythonModule("openpyxl");
        return Programs.run(
                Project.PYTHON, "-c", "import datetime, openpyxl, sys\npath = sys.argv[1]\n" + script, file.toString());
    }
}
