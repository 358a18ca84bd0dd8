package dev.sluice.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.microsoft.playwright.Route;
import dev.sluice.local.Ports;
import dev.sluice.system.Counterpart;
import dev.sluice.system.Nginx;
import dev.sluice.system.Project;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Two api nodes behind nginx with TLS, and npm's oidc-provider on another site. */
@SuppressWarnings("UnusedVariable") // Some fields are only closed.
class SignInDrill {
    private static final int TLS_PORT = Ports.free();
    private static final int PROVIDER_PORT = Ports.free();
    private static final URI ADDRESS = URI.create("https://127.0.0.1:" + TLS_PORT);

    @AutoClose
    private static Servers servers;

    @AutoClose
    private static SluiceNode first;

    @AutoClose
    private static SluiceNode second;

    @AutoClose
    private static Nginx nginx;

    @AutoClose
    private static Counterpart provider;

    private final Customer customer = Customer.create(first.admin());

    @BeforeAll
    static void start() throws IOException {
        assumeTrue(
                System.getenv("CI") != null || Files.isDirectory(Project.file("system-tests/node_modules")),
                "Run npm install in system-tests first");
        ConsolePage.browser();
        servers = Servers.start();
        Map<String, String> oidc = Map.of(
                "SLUICE_PUBLIC_URL",
                ADDRESS.toString(),
                "SLUICE_OIDC_ISSUER",
                "http://localhost:" + PROVIDER_PORT,
                "SLUICE_OIDC_CLIENT_ID",
                "sluice",
                "SLUICE_OIDC_CLIENT_SECRET",
                "hush");
        first = SluiceNode.serving(servers).environment(oidc).launch();
        second = SluiceNode.serving(servers).roles("api").environment(oidc).launch();
        nginx = Nginx.start(
                TLS_PORT, first.awaitReady().address(), second.awaitReady().address());
        try (var early = new ConsolePage(ADDRESS)) {
            early.open("").page.getByText("Sign in with your account").click();
            early.sees("isn't answering. Keys still work");
        }
        provider = Counterpart.start(
                Project.program("node"),
                Project.file("system-tests/src/test/resources/provider.mjs"),
                PROVIDER_PORT,
                ADDRESS + "/login/oauth2/code/oidc");
        await().ignoreExceptions().until(() -> {
            new Socket(InetAddress.getLoopbackAddress(), PROVIDER_PORT).close();
            return true;
        });
    }

    private static ConsolePage signIn(String email, String place) {
        return signIn(ADDRESS, email, place);
    }

    private static ConsolePage signIn(URI from, String email, String place) {
        var console = new ConsolePage(from);
        // The provider's sample pages name a font on the internet.
        console.page.route(url -> !url.contains("//127.0.0.1:") && !url.contains("//localhost:"), Route::abort);
        console.open(place).page.getByText("Sign in with your account").click();
        console.page.locator("[name=login]").fill(email);
        console.page.locator("[name=password]").fill("any");
        console.page.locator("button[type=submit]").click();
        console.page.getByText("Continue").click();
        return console;
    }

    @Test
    void aPersonHasWhatAnAdminGrantedIsNamedInTheRecordsAndIsOutOnceRemoved() {
        Customer watched = Customer.create(first.admin());
        customer.api().put("/devices/sump", Map.of("protocol", "push")).ok();
        customer.api()
                .put(
                        "/alarm-rules/flood",
                        Map.of(
                                "points",
                                List.of(Map.of("device", "*", "point", "*")),
                                "condition",
                                "above",
                                "threshold",
                                0))
                .ok();
        customer.api()
                .post("/values", List.of(Map.of("device", "sump", "point", "level", "value", 1)))
                .ok();
        first.admin()
                .put("/admin/people/chief@mail.example", Map.of("admin", true))
                .ok();
        try (ConsolePage chief = signIn("chief@mail.example", "settings/people")) {
            chief.press("Add a person")
                    .fill("Email", "Operator@mail.example")
                    .choose("Tenant 1", customer.name())
                    .tick("configure")
                    .choose("Tenant 2", watched.name())
                    .finish("Save");
            try (ConsolePage operator = signIn("operator@Mail.example", "alarms")) {
                operator.page.getByLabel("Tenant").selectOption(customer.name());
                operator.press(operator.row("Active", "flood"), "Acknowledge")
                        .finish("Acknowledge")
                        .sees("by operator@mail.example");
                assertThat(operator.page.context().cookies())
                        .filteredOn(cookie -> cookie.name.startsWith("sluice") || cookie.name.equals("JSESSIONID"))
                        .map(cookie -> cookie.name + " " + cookie.secure + " " + cookie.httpOnly)
                        .containsExactly("sluice_session true true");
                String status = """
                        async ([method, path, tenant]) => (await fetch('/api/v1' + path, { method,
                          headers: { 'Sluice-Tenant': tenant, 'X-CSRF-Token': (await (await fetch('/session')).json()).csrfToken } })).status""";
                assertThat(operator.page.evaluate(status, List.of("GET", "/alarms", watched.name())))
                        .isEqualTo(200);
                assertThat(operator.page.evaluate(status, List.of("DELETE", "/alarm-rules/any", watched.name())))
                        .isEqualTo(403);
                assertThat(operator.page.evaluate(
                                status,
                                List.of(
                                        "GET",
                                        "/alarms",
                                        Customer.create(first.admin()).name())))
                        .isEqualTo(404);
                assertThat(operator.page.evaluate(status, List.of("GET", "/admin/people", customer.name())))
                        .isEqualTo(403);

                operator.press("Add a rule");
                chief.press(chief.row("People", "operator"), "Remove").finish("Remove");

                operator.sees("Your session has ended");
                assertThat(operator.page.locator("dialog").count()).isZero();
            }
            chief.open("settings/audit").sees(chief.row("Audit log", "/acknowledge"), "operator@mail.example");
        }
    }

    @Test
    void entraIdsClaimCountsAndSigningInMayStartAtANodesOwnAddress() {
        Stream.of("entra", "unverified-entra")
                .forEach(name -> first.admin()
                        .put("/admin/people/" + name + "@mail.example", Map.of("admin", true))
                        .ok());

        try (ConsolePage person =
                        signIn(URI.create("http://localhost:" + first.address().getPort()), "entra@mail.example", "");
                ConsolePage claimant = signIn("unverified-entra@mail.example", "")) {
            person.sees("Sign out");
            claimant.sees("doesn't confirm an email address");
        }
    }

    @Test
    void anyoneElseGetsNothing() {
        first.admin()
                .put("/admin/people/unverified@mail.example", Map.of("admin", true))
                .ok();

        try (ConsolePage stranger = signIn("stranger@mail.example", "");
                ConsolePage claimant = signIn("unverified@mail.example", "")) {
            stranger.sees("You have no access");
            claimant.sees("doesn't confirm an email address");
            claimant.page.navigate(ADDRESS + "/login/oauth2/code/oidc?code=made-up&state=made-up");
            claimant.sees("Signing in didn't finish");
        }
    }

    @Test
    void eventStreamsPassNginx() {
        customer.api().put("/devices/d", Map.of("protocol", "push")).ok();
        customer.api()
                .put(
                        "/subscriptions/s",
                        Map.of(
                                "points",
                                List.of(Map.of("device", "*", "point", "*")),
                                "deliveryReliability",
                                "realtime"))
                .ok();
        customer.api()
                .post("/values", List.of(Map.of("device", "d", "point", "p", "value", 4711)))
                .ok();

        try (var console = new ConsolePage(ADDRESS, SluiceNode.ADMIN_KEY)) {
            String listen = """
                    (tenant) => new Promise((heard, silent) => {
                      new EventSource('/api/v1/subscriptions/s/live?sluice-tenant=' + tenant).onmessage = ({ data }) => data.includes('4711') && heard(true);
                      setTimeout(silent, 30000) })""";
            assertThat(console.page.evaluate(listen, customer.name())).isEqualTo(true);
        }
    }

    @Test
    void anOutageIsNamedOnEveryPageAndFiguresAreMarked() {
        first.admin()
                .put(
                        "/admin/actions/slow",
                        Map.of("type", "http", "url", "http://127.0.0.1:1/", "tenants", List.of("*")))
                .ok();
        first.admin()
                .put("/admin/resources/slow", Map.of("ratePerSecond", 0.01))
                .ok();
        customer.api().post("/task-groups?action=slow", "[{}, {}, {}]").ok();
        try (var console = new ConsolePage(ADDRESS, SluiceNode.ADMIN_KEY)) {
            console.sees(console.card("Running groups"), "slow");

            servers.redis().crash();
            console.sees("Redis is not answering").sees("May be out of date").sees("Held up: Redis");
            console.open("partitions").sees("Redis is not answering").sees(console.card("Queues"), "unknown");
            servers.redis().start();
            console.page.waitForCondition(() -> console.page.locator(".outage").count() == 0);

            console.open("task-groups").sees("slow");
            servers.postgres().crash();
            console.sees("PostgreSQL is not answering. Work is held up").sees("Out of date");
            servers.postgres().start();
            console.page.waitForCondition(
                    () -> console.page.locator(".outage, .stale-note").count() == 0);
            Stream.of(first, second)
                    .forEach(node -> await().atMost(Duration.ofMinutes(1))
                            .until(() -> node.admin().get("/admin/tenants").status() == 200));
        }
    }
}
