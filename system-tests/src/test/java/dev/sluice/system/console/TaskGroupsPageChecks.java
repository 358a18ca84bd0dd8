package dev.sluice.system.console;

import static dev.sluice.system.console.ConsolePage.MARKUP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.microsoft.playwright.Download;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TaskGroupsPageChecks {
    private final SluiceNode demo = Demo.shared();

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    @Test
    void aFileIsOfferedWhatItNeedsAndThenRunsOnASchedule() {
        demo.admin().put("/admin/actions/renew", """
                {"type": "http", "url": "%s", "tenants": ["globex"],
                 "itemSchema": {"required": ["email"], "properties": {"email": {"type": "string"}, "due": {"format": "date"}}}}""".formatted(target.url())).ok();
        try (ConsolePage console = Demo.adminConsole()) {
            console.open("task-groups")
                    .press("Submit a file")
                    .choose("Tenant", "globex")
                    .choose("Action", "renew")
                    .fill("Start at", "2999-01-01T00:00");
            console.attach(
                            "a.csv",
                            "Adresse;Due\nzoë@mail.example;02/11/2026\n".getBytes(Charset.forName("windows-1252")))
                    .press("Preview")
                    .choose("Character set", "windows-1252")
                    .press("Preview")
                    .choose("Column for email", "Adresse")
                    .choose("Dates start with", "dmy")
                    .press("Preview")
                    .sees("2026-11-02")
                    .finish("Submit");
            console.press("Start now")
                    .finish("Start")
                    .sees(console.card("Progress"), "completed")
                    .press("Delete")
                    .finish("Delete")
                    .sees("Newest first");
            assertEquals(
                    "{\"email\":\"zoë@mail.example\",\"due\":\"2026-11-02\"}",
                    target.calls().get(0).json().get("item").toString());

            console.open("schedules")
                    .press("Add a schedule")
                    .choose("Tenant", "globex")
                    .fill("Name", "leap")
                    .choose("Action", "renew")
                    .fill("When", "30 22 29 2 *")
                    .fill("Time zone", "Europe/Berlin")
                    .attach("b.csv", "email\n" + "a@mail.example\n".repeat(30))
                    .press("Show next times")
                    .sees("It sends 30 items")
                    .sees("February 29");
            assertEquals(5, console.page.locator("dialog li").count());
            console.finish("Save")
                    .press(console.row("Oldest first", "leap"), "Edit")
                    .sees("keep the 30 items")
                    .press("Show next times")
                    .finish("Save");
            console.press(console.row("Oldest first", "leap"), "Run now")
                    .finish("Run")
                    .sees(console.card("Progress"), "30 of 30");
        }
    }

    @Test
    void aFileIsPreviewedSubmittedPausedRetriedAndDownloadedWithItsTextShownAsText() throws IOException {
        target.behave(call -> call.body().contains("img") ? new Answer(400, Map.of(), MARKUP) : Answer.of(200));
        try (ConsolePage console = Demo.adminConsole()) {
            console.open("settings/actions")
                    .press("Add an action")
                    .fill("Name", "greet")
                    .tick("globex")
                    .fill("Address", target.url())
                    .finish("Save");
            console.open("settings/limits")
                    .press("Add a limit")
                    .choose("Resource", "greet")
                    .finish("Save");
            console.press(console.row("Limits", "greet"), "Pause").sees(console.row("Limits", "greet"), "paused");

            console.open("task-groups")
                    .press("Submit a file")
                    .choose("Tenant", "globex")
                    .choose("Action", "greet")
                    .fill("Name", MARKUP);
            console.attach("items.ndjson", "{}\n{").press("Preview").sees("line 2");
            console.attach("items.csv", "to;n\n" + MARKUP + ";1\nb;2\n")
                    .press("Preview")
                    .sees("The file has 2 items")
                    .sees(MARKUP)
                    .finish("Submit");
            console.sees(console.page.locator("h1"), MARKUP).sees("An admin paused its resource");
            console.press("Pause").sees(console.card("Progress"), "paused").press("Resume");
            demo.admin().post("/admin/resources/greet/resume").ok();

            console.sees(console.card("Failures by cause"), MARKUP)
                    .sees(console.card("Spring Batch executions"), "report");
            console.page.getByText("1 slice").last().click();
            console.sees(console.card("Spring Batch executions"), "items-0-1");
            assertThat(console.page.locator("main img").count()).isZero();
            Download failed = console.page.waitForDownload(
                    () -> console.page.getByText("Failed rows as CSV").click());
            assertThat(Files.readAllLines(failed.path()))
                    .hasSize(2)
                    .first()
                    .asString()
                    .isEqualTo("\uFEFFto;n;sluice_line;sluice_status;sluice_error");
            console.page.getByLabel("Find an item").fill("IMG");
            console.page.keyboard().press("Enter");
            console.sees(console.card("Items"), "the target answered 400");

            target.behave(call -> Answer.of(200));
            console.press("Retry failed")
                    .sees("round 2")
                    .sees("No item has failed")
                    .sees(console.card("Progress"), "completed");
        }
    }

    @Test
    void aGroupIsFoundAndCancelled() {
        try (ConsolePage console = Demo.adminConsole()) {
            console.open("task-groups").page.getByLabel("Search by name or id").fill("renewal");
            console.page.getByText("Renewal reminders").click();
            console.press("Cancel").finish("Cancel group").sees(console.card("Progress"), "cancelled");
        }
    }
}
