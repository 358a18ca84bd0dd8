package dev.sluice.system.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonParser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the console does when a person clicks twice, a reply is lost, or someone else is quicker. */
class MistakesIT {
    private final Customer customer = Installation.shared().newCustomer();
    private final Api api = customer.admin();
    /** Named to be on the first page, however many actions other tests have left. */
    private final String action = "0-send-" + customer.name();

    @AutoClose
    private final ModbusPeer peer = ModbusPeer.tcp().set(1, ModbusPeer.HOLDING, 0, 5, 0, 0x8000, 0x4366, 0, 0);

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    @AutoClose
    private final ConsolePage console = ConsolePage.adminOf(customer);

    private final Page page = console.page;

    @BeforeEach
    void addAction() {
        api.put(
                        "/admin/actions/" + action,
                        Map.of(
                                "type",
                                "http",
                                "url",
                                target.url(),
                                "secret",
                                "hush",
                                "tenants",
                                List.of(customer.name())))
                .ok();
    }

    @AfterEach
    void stopPolling() {
        api.delete("/devices/meter");
    }

    private void openMeter() {
        api.put("/devices/meter", peer.device(1)).ok();
        api.send(
                        "PUT",
                        "/devices/meter/points?addressing=wire",
                        "text/csv",
                        "name,table,address,type,writable\nlimit,holding,0,int16,true")
                .ok();
        console.open("devices/" + customer.name() + "/meter").sees(console.row("Points", "limit"), "good");
    }

    private Locator button(String name) {
        return page.getByRole(
                AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    private long writes() {
        return peer.requests().stream().filter(ModbusPeer.Request::isWrite).count();
    }

    /** The next submission reaches Sluice, and the page gets a proxy's 504. */
    private void loseOneReply(byte[] body) {
        var lost = new AtomicBoolean();
        page.route("**/task-groups?*", route -> {
            // The list behind the dialog polls the same address.
            if (!route.request().method().equals("POST") || lost.getAndSet(true)) {
                route.resume();
                return;
            }
            route.fetch(new Route.FetchOptions()
                    .setPostData(body == null ? route.request().postDataBuffer() : body));
            route.fulfill(new Route.FulfillOptions().setStatus(504).setBody("Gateway Time-out"));
        });
    }

    private ConsolePage startSubmitting() {
        return console.open("task-groups").press("Submit a file").choose("Action", action);
    }

    @Test
    void aWriteNeedsASeparateStepAndHappensOnceThoughItsReplyIsLost() {
        openMeter();
        console.press(console.row("Points", "limit"), "Write").fill("Value", "17");
        page.keyboard().press("Enter");
        page.keyboard().press("Enter");
        console.sees("This changes equipment").fill("Value", "18");
        button("Review").dblclick();
        PlaywrightAssertions.assertThat(button("Write to equipment")).isEnabled();
        page.keyboard().press("Enter");
        PlaywrightAssertions.assertThat(button("Write to equipment")).isEnabled();
        assertThat(api.get("/task-groups").items()).isEmpty();

        var held = new Semaphore(0);
        peer.behave(request -> {
            if (request.isWrite()) {
                held.acquireUninterruptibly();
            }
            return ModbusPeer.Conduct.PROPER;
        });
        api.put(
                        "/devices/meter",
                        Stream.of(peer.device(1), Map.of("timeout", "20s"))
                                .flatMap(part -> part.entrySet().stream())
                                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)))
                .ok();
        loseOneReply(null);
        console.press("Write to equipment")
                .sees("may have been written")
                .press("Write to equipment")
                .sees("can't be taken back");
        page.keyboard().press("Escape");
        page.keyboard().press("Escape");
        assertThat(button("Back").isDisabled()).isTrue();
        held.release();

        console.sees("now reads 18");
        assertThat(writes()).isOne();
        assertThat(api.get("/task-groups").items()).hasSize(1);
    }

    @Test
    void aFileGoesOnceAsItWasPreviewedAndADoubleClickOnlyPauses() throws IOException {
        api.put("/admin/resources/" + action, Map.of("paused", true)).ok();
        Path file = Files.writeString(Scratch.folder().resolve("items.ndjson"), "{");
        startSubmitting().fill("Start at", "2020-01-01T00:00");
        page.getByLabel("File", new Page.GetByLabelOptions().setExact(true)).setInputFiles(file);
        console.press("Preview")
                .sees("that time has passed")
                .fill("Start at", "")
                .press("Preview")
                .sees("not valid JSON");
        Files.setLastModifiedTime(
                Files.writeString(file, "{}"), FileTime.from(Instant.now().plusSeconds(9)));
        console.press("Preview").sees("has changed since you chose it");

        var previews = new ArrayList<Route>();
        page.route("**/preview?*", previews::add);
        console.attach("old.ndjson", "{}\n{}").press("Preview");
        page.waitForCondition(() -> !previews.isEmpty());
        console.attach("new.ndjson", "{}");
        page.waitForResponse("**/preview?*", () -> previews.get(0).resume());
        page.unroute("**/preview?*");
        PlaywrightAssertions.assertThat(button("Preview")).isEnabled();
        assertThat(button("Submit").count()).isZero();

        loseOneReply("{}".getBytes(UTF_8));
        console.press("Preview")
                .sees("The file has 1 item.")
                .press("Submit")
                .sees("no item will go twice")
                .finish("Submit");
        button("Pause").dblclick();
        PlaywrightAssertions.assertThat(button("Resume")).isEnabled();

        assertThat(api.get("/task-groups").items())
                .singleElement()
                .matches(group -> group.get("status").asString().equals("paused"));
        console.press("Cancel").finish("Cancel group");
    }

    @Test
    void backStopsAnUploadThatShowsItsProgress() {
        startSubmitting()
                .attach("items.ndjson", ("{\"text\": \"" + "x".repeat(1000) + "\"}\n").repeat(500))
                .press("Preview")
                .sees("500 items");
        page.context()
                .newCDPSession(page)
                .send(
                        "Network.emulateNetworkConditions",
                        JsonParser.parseString(
                                        "{'offline': false, 'latency': 0, 'downloadThroughput': -1, 'uploadThroughput': 20000}")
                                .getAsJsonObject());
        var failed = new ArrayList<String>();
        page.onRequestFailed(request -> failed.add(request.method()));

        console.press("Submit").sees("Back stops it").finish("Back");

        page.waitForCondition(() -> failed.contains("POST"));
        assertThat(api.get("/task-groups").items()).isEmpty();
    }

    @Test
    void addingNeverReplacesAndEditingNeverUndoes() {
        api.put("/devices/meter", Map.of("protocol", "push")).ok();
        console.open("devices")
                .press("Add a device")
                .fill("Name", "meter")
                .choose("Protocol", "push")
                .press("Save")
                .sees("That name is taken")
                .finish("Back");

        console.open("settings/actions")
                .press(console.row("Actions", action), "Edit")
                .fill("Most attempts", "3");
        api.put(
                        "/admin/actions/" + action,
                        Map.of("type", "http", "url", target.url() + "moved", "tenants", List.of(customer.name())))
                .ok();
        console.press("Save").sees("Someone has changed this").finish("Back");
        console.press(console.row("Actions", action), "Edit").tick("Remove it").finish("Save");
        assertThat(api.get("/admin/actions/" + action).body()).contains("moved", "\"hasSecret\":false");

        console.open("settings/limits")
                .press("Add a limit")
                .choose("Resource", action)
                .fill("Requests at once", "0")
                .press("Save")
                .sees(page.locator(".field [role=alert]"), "Requests at once: 0 is below 1")
                .fill("Requests at once", "2")
                .finish("Save");
        console.press(console.row("Limits", action), "Remove").finish("Remove");
        assertThat(api.get("/admin/resources/" + action)
                        .json()
                        .get("maxConcurrency")
                        .isNull())
                .isTrue();
    }

    @Test
    void aSharedDeviceOpensForItsGuestUntilTheShareIsTakenOff() {
        Customer owner = Installation.shared().newCustomer();
        owner.admin()
                .put("/devices/roof", Map.of("protocol", "push", "sharedWith", List.of(customer.name())))
                .ok();
        page.reload();
        console.open("devices").page.getByText(owner.name() + ":roof").click();
        console.sees("No points yet");

        page.getByLabel("Tenant").selectOption(owner.name());
        console.sees("By name").page.getByLabel("Search by name").fill("roof ");
        page.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName("roof"))
                .click();
        console.press("Edit").page.locator("dialog").getByLabel(customer.name()).uncheck();
        console.finish("Save");
        page.goBack();
        page.reload();

        PlaywrightAssertions.assertThat(page.getByLabel("Search by name")).hasValue("roof ");
        assertThat(api.get("/devices").items()).isEmpty();
        console.open("devices/" + owner.name() + "/100%").sees("Sign out").sees("a character that isn't allowed");
    }

    @Test
    void aByteOrderIsChosenByWhatTheDeviceReadsAndAPointIsMadeWritable() {
        openMeter();
        byte[] list = "name;address;type;unit\nvolts;2;float32;°V\n".getBytes(Charset.forName("windows-1252"));
        console.press("Import point list")
                .attach("list.csv", list)
                .choose("Addressing", "wire")
                .choose("Table", "holding")
                .press("Dry run")
                .sees("Choose its “Character set”");
        console.choose("Character set", "windows-1252")
                .press("Dry run")
                .sees("230.5")
                .press("Use CDAB")
                .sees("It removes limit")
                .sees(page.locator("dialog tbody"), "230.5")
                .finish("Import");

        console.press("Test read")
                .fill("Address", "2")
                .press("Read")
                .sees("8000 4366")
                .finish("Close");
        console.press(console.row("Points", "volts"), "Test")
                .press("Use ABCD")
                .finish("Change the byte order")
                .sees(console.row("Points", "volts"), "ABCD");
        console.press(console.row("Points", "volts"), "Change")
                .tick("Writable")
                .fill("Highest to write", "250")
                .finish("Save");

        assertThat(api.get("/devices/meter/points").body()).contains("\"writable\":true", "\"max\":250", "°V");
    }

    @Test
    void deadLettersAreOpenedDiscardedAndPagedAndTheirGroupIsEdited() {
        String group = "/subscriptions/s/groups/g";
        api.put("/devices/meter", Map.of("protocol", "push")).ok();
        console.open("subscriptions")
                .press("Add a subscription")
                .fill("Name", "s")
                .fill("Device 1", "metre")
                .sees("There is no device metre")
                .fill("Device 1", "meter")
                .finish("Save");
        api.put(group, Map.of("startFrom", "latest", "ackTimeout", "100ms", "maxDeliveries", 1))
                .ok();
        for (int n = 0; n < 21; n++) {
            api.post("/values", List.of(Map.of("device", "meter", "point", "p", "value", 100 + n)))
                    .ok();
            assertThat(api.post(group + "/pull", Map.of("consumer", "c", "wait", "30s"))
                            .json()
                            .get("deliveries"))
                    .hasSize(1);
        }
        await().atMost(Duration.ofMinutes(1))
                .until(() -> api.post(group + "/pull", Map.of("consumer", "c")).ok() != null
                        && api.get(group).json().get("deadLetters").asInt() == 21);
        String letters = "Dead letters of s / g";

        console.press(console.row("Consumer groups", "100ms"), "Dead letters").press(console.card(letters), "Next");
        console.press(console.row(letters, "p = 120"), "Open")
                .sees(page.locator("dialog"), "good")
                .finish("Close");
        console.press(console.row(letters, "p = 120"), "Discard")
                .finish("Discard")
                .sees(console.card(letters), "p = 100");
        console.press(console.row("Consumer groups", "100ms"), "Edit")
                .fill("Most deliveries", "7")
                .finish("Save")
                .sees("7 deliveries at most");

        assertThat(api.get(group).json().get("deadLetters").asInt()).isEqualTo(20);
    }

    @Test
    void aWebhookEventOpensAndAFailedSignOutSaysSo() {
        api.put("/admin/tenants/" + customer.name(), Map.of("webhookUrl", target.url()))
                .ok();
        String id = api.post("/task-groups?action=" + action, "[{}]")
                .json()
                .get("id")
                .asString();
        console.open("settings/webhooks")
                .press(console.row("Webhook deliveries", "delivered"), "Open")
                .sees(page.locator("dialog"), id)
                .finish("Close");

        page.route("**/session", route -> {
            if (route.request().method().equals("DELETE")) {
                route.abort();
            } else {
                route.resume();
            }
        });
        button("Sign out").click();

        console.sees("You are still signed in.");
    }
}
