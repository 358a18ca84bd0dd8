package dev.sluice.system.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import dev.sluice.system.Project;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.SluiceNode;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The console in headless Chromium, found the way a person finds things: by their words. */
final class ConsolePage implements AutoCloseable {
    /** Text that a page must show as text. */
    static final String MARKUP = "<img src=x onerror=alert(1)>";

    private static final int PATIENCE_MS = Integer.getInteger("patience", 60_000);
    private static Browser browser;

    final Page page = browser().newPage(new Browser.NewPageOptions().setIgnoreHTTPSErrors(true));

    /** Script errors, and breaches of the content security policy. */
    final List<String> faults = new ArrayList<>();

    private final URI address;

    ConsolePage(URI address, String key) {
        this(address);
        page.navigate(address + "/");
        page.getByLabel("Admin key or API key").fill(key);
        page.keyboard().press("Enter");
        page.getByText("Sign out").waitFor();
    }

    /** Not signed in. */
    ConsolePage(URI address) {
        this.address = address;
        page.setDefaultTimeout(PATIENCE_MS);
        page.onPageError(faults::add);
        page.onConsoleMessage(message -> {
            if (message.text().contains("Content Security Policy")) {
                faults.add(message.text());
            }
        });
    }

    /** Signed in as the admin, and looking at this tenant only. */
    static ConsolePage adminOf(Customer customer) {
        var console = new ConsolePage(customer.api().address(), SluiceNode.ADMIN_KEY);
        console.page.getByLabel("Tenant").selectOption(customer.name());
        return console;
    }

    /** One for the JVM. Each page has a context of its own, so no session is shared. */
    static synchronized Browser browser() {
        if (browser == null) {
            Path chromium = Project.program("chromium", "chromium-browser", "google-chrome");
            Playwright playwright = Playwright.create(
                    new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
            Scratch.closeAtExit(playwright);
            PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MS);
            browser = playwright
                    .chromium()
                    .launch(new BrowserType.LaunchOptions()
                            .setExecutablePath(chromium)
                            .setArgs(List.of(
                                    "--disable-background-networking",
                                    "--disable-component-update",
                                    "--disable-sync",
                                    "--disable-quic",
                                    "--disable-gpu")));
        }
        return browser;
    }

    ConsolePage open(String place) {
        page.navigate(address + "/#/" + place);
        return this;
    }

    /** In the open dialog, if there is one. */
    ConsolePage press(String button) {
        return press(page.locator("dialog, body:not(:has(dialog)) main"), button);
    }

    ConsolePage press(Locator within, String button) {
        within.getByRole(
                        AriaRole.BUTTON,
                        new Locator.GetByRoleOptions().setName(button).setExact(true))
                .click();
        return this;
    }

    /** Presses a dialog's button, and waits for it to close. */
    ConsolePage finish(String button) {
        press(page.locator("dialog"), button);
        PlaywrightAssertions.assertThat(page.locator("dialog")).hasCount(0);
        return this;
    }

    ConsolePage fill(String label, String value) {
        field(label).fill(value);
        return this;
    }

    ConsolePage choose(String label, String option) {
        field(label).selectOption(option);
        return this;
    }

    ConsolePage tick(String label) {
        field(label).check();
        return this;
    }

    ConsolePage attach(String name, String text) {
        return attach(name, text.getBytes(UTF_8));
    }

    ConsolePage attach(String name, byte[] file) {
        field("File").setInputFiles(new FilePayload(name, "application/octet-stream", file));
        return this;
    }

    Locator card(String title) {
        return page.getByRole(
                AriaRole.REGION, new Page.GetByRoleOptions().setName(title).setExact(true));
    }

    Locator row(String card, String text) {
        return card(card).locator("tr", new Locator.LocatorOptions().setHasText(text));
    }

    ConsolePage sees(String text) {
        return sees(page.locator("body"), text);
    }

    ConsolePage sees(Locator place, String text) {
        PlaywrightAssertions.assertThat(place).containsText(text);
        return this;
    }

    private Locator field(String label) {
        return page.locator("dialog").getByLabel(label, new Locator.GetByLabelOptions().setExact(true));
    }

    @Override
    public void close() {
        page.context().close();
        assertThat(faults).isEmpty();
    }
}
