package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.input.Workbook;
import dev.sluice.system.Project;
import dev.sluice.testing.Api;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Response;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An upload gives the rows and values that its sheet shows. */
class ShownRowsIT {
    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Bulk bulk = Bulk.to(target, Map.of());

    private static byte[] workbook(String script) throws IOException {
        Project.pythonModule("openpyxl");
        Path file = Scratch.folder().resolve("book.xlsx");
        Programs.run(
                Project.PYTHON,
                "-c",
                "import openpyxl, sys\nbook = openpyxl.Workbook()\nsheet = book.active\n" + script
                        + "\nbook.save(sys.argv[1])",
                file.toString());
        return Files.readAllBytes(file);
    }

    private Response preview(String parameters, Object file) {
        return bulk.api()
                .send(
                        "POST",
                        "/task-groups/preview?action=" + bulk.action() + parameters,
                        file instanceof String ? "text/csv" : Workbook.MEDIA_TYPE,
                        file);
    }

    private String items(String parameters, Object file) {
        return preview(parameters, file).ok().json().get("items").toString().replace('"', '\'');
    }

    @Test
    void hiddenRowsWaitForTheUploadersChoice() throws IOException {
        byte[] file = workbook("""
    for row in [["to", "consent"], ["a", "yes"], ["b", "no"], ["c", "no"]]: sheet.append(row)
    sheet.row_dimensions[3].hidden = sheet.row_dimensions[4].hidden = True""");

        assertThat(bulk.upload("&onInvalid=skip", Workbook.MEDIA_TYPE, file)
                        .expect(400)
                        .detail())
                .contains("line 3", "2 hidden rows");
        assertThat(bulk.api().get("/task-groups").items()).isEmpty();
        assertThat(items("&hiddenRows=skip", file)).isEqualTo("[{'to':'a','consent':'yes'}]");
        assertThat(items("&hiddenRows=include", file)).contains("'b'", "'c'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Total", "Grand total:", "SUMME", "Total (2 rows)"})
    void soDoesATotalAtTheEnd(String word) {
        String file = "to,amount\na,1\nb,2\n" + word + ",3\n";

        assertThat(preview("", file).expect(400).detail()).contains("line 4", "totalsRow=skip");
        assertThat(items("&totalsRow=skip", file)).isEqualTo(items("", "to,amount\na,1\nb,2"));
        assertThat(items("&totalsRow=include", file)).contains(word);
        assertThat(items("", "to,amount\n" + word + ",1\nTotal Care Ltd,2")).contains(word, "Total Care");
    }

    @Test
    void mergedCellsFillTheirRowsAndAnEmptySheetAndALabelArePassedOver() throws IOException {
        byte[] file = workbook("""
    sheet = book.create_sheet("People")
    for row in [["Exported:", "14 March"], [], ["team", "to"], ["North", "a"], [None, "b"], [None, "c"]]: sheet.append(row)
    sheet.merge_cells("A4:A5")""");

        assertThat(items("", file))
                .startsWith("[{'team':'North','to':'a'},{'team':'North','to':'b'},{")
                .doesNotContain("'North','to':'c'");
    }

    @Test
    void anyColumnCanFillAnyFields() {
        String file = "\"Name, first\",Email,Work email\nAl,home,work\n";

        assertThat(items("&map=" + Api.encode("name:\"Name, first\",greeting:\"Name, first\",Email:Work email"), file))
                .isEqualTo("[{'name':'Al','greeting':'Al','Email':'work'}]");
    }

    @Test
    void aNumberMayHaveSpacesBetweenItsThousands() {
        bulk.register(
                        target.url(),
                        Map.of("itemSchema", Map.of("properties", Map.of("amount", Map.of("type", "number")))))
                .ok();

        assertThat(items("", "to;amount\na;1\u00a0250,5\nb;1\u202f250\u202f000"))
                .isEqualTo("[{'to':'a','amount':1250.5},{'to':'b','amount':1250000}]");
    }

    @Test
    void resultsGoOnFromAnyItem() {
        Group group = bulk.submit(2500);
        group.awaitAllSucceeded();

        assertThat(group.results("?fromIndex=1234&limit=3"))
                .map(result -> result.get("index").asInt())
                .containsExactly(1234, 1235, 1236);
        assertThat(group.results("?fromIndex=2500")).isEmpty();
    }
}
