package dev.sluice.system.platform;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Events;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Walks every route. One on a new kind of resource fails here until {@link Belongings} makes such a resource. */
class RouteAccessIT {
    private static final List<String> SCOPES =
            List.of("read", "submit", "ingest", "consume", "configure", "control", "acknowledge");

    /** Bodies that pass validation, so that only ownership can be why a route refuses. */
    private static final Map<String, Object> BODIES = Map.of(
            "pull",
            Map.of("consumer", "c"),
            "seek",
            Map.of("to", "earliest"),
            "shelve",
            Map.of("for", "1h"),
            "task-groups",
            List.of(Map.of()),
            "preview",
            List.of(Map.of()),
            "rename",
            Map.of("name", "other"));

    private final Installation sluice = Installation.shared();
    private final List<Route> routes = Route.all(sluice.node().anonymous());

    @Test
    void noKeyAndAnUnknownKeyGive401() {
        assertThat(routes).hasSizeGreaterThan(70).allSatisfy(route -> {
            route.call(sluice.node().anonymous(), name -> "x", "{}").expect(401);
            route.call(sluice.node().anonymous().withKey("sluice_unknown"), name -> "x", "{}")
                    .expect(401);
        });
    }

    @Test
    void aSitesKeyOpensNoRoute() {
        String key = sluice.admin()
                .post("/admin/sites/walked/keys")
                .ok()
                .json()
                .get("key")
                .asString();
        Api edge = sluice.node().anonymous().withKey(key);

        assertThat(routes)
                .allSatisfy(route -> route.call(edge, name -> "x", "{}").expect(403));
        assertThat(routes)
                .allSatisfy(route -> route.call(edge.withHeader("Sluice-Tenant", "x"), name -> "x", "{}")
                        .expect(403));
    }

    @Test
    void aWorkersKeyOpensOnlyItsOwnActionsJobs() {
        sluice.admin()
                .put("/admin/actions/walked", Map.of("type", "pull", "tenants", List.of()))
                .ok();
        Api worker = sluice.node()
                .anonymous()
                .withKey(sluice.admin()
                        .post("/admin/actions/walked/keys")
                        .expect(201)
                        .json()
                        .get("key")
                        .asString());

        assertThat(routes)
                .allSatisfy(route -> route.call(worker, name -> "x", "{}").expect(403));
        assertThat(routes)
                .allSatisfy(route -> route.call(worker, name -> "walked", "{}")
                        .expect(route.scope().equals("worker") ? 400 : 403));
        sluice.admin().delete("/admin/actions/walked").ok();
        worker.post("/actions/walked/pull", Map.of("worker", "w")).expect(401);
    }

    @Test
    void aKeyWithEveryScopeButTheOneNeededGives403() {
        Customer customer = sluice.newCustomer();
        Map<String, Api> lacking = new HashMap<>();

        assertThat(routes).allSatisfy(route -> {
            Api key = lacking.computeIfAbsent(
                    route.scope(),
                    scope -> customer.withScopes(SCOPES.stream()
                            .filter(other ->
                                    !other.equals(scope) && !(scope.equals("acknowledge") && other.equals("configure")))
                            .toArray(String[]::new)));
            assertThat(route.call(key, name -> "x", "{}").expect(403).detail()).contains(route.scope());
        });
    }

    @Test
    void anUnknownParameterGives400AndNamesTheNearest() {
        Api admin = sluice.newCustomer().admin();

        assertThat(routes).allSatisfy(route -> {
            assertThat(route.call(admin, name -> "x", "{}", "&_cache=1&unheardOf=1")
                            .expect(400)
                            .detail())
                    .startsWith("unheardOf: is not a parameter");
            route.queryParameters()
                    .map(parameter -> parameter.get("name").asString())
                    .forEach(known -> assertThat(route.call(admin, name -> "x", "{}", "&" + known + "_=1")
                                    .expect(400)
                                    .detail())
                            .contains("The nearest is " + known + "."));
        });
    }

    @ParameterizedTest
    @CsvSource({
        "POST,/task-groups?action=point-write&dryRun=true,dryRun: is not a parameter",
        "POST,/task-groups?action=point-write&start_at=2030-01-01T22:00:00Z,The nearest is startAt",
        "POST,/task-groups?action=point-write&priority=low&priority=high,priority: is given twice",
        "GET,/values/history?device=d&point=p&timeZone=UTC,timeZone: is not a parameter",
        "GET,/values/history?device=d&point=p&format=xlsx,is not csv or ndjson",
        "GET,/devices?format=csv,format: is not a parameter",
        "GET,/devices?sluice-tenant=other,sluice-tenant: is not a parameter",
        "PUT,/devices/d/points?dryRun,dryRun: needs a value"
    })
    void aQueryThatWouldBeObeyedOnlyInPartIsRefused(String method, String path, String cause) {
        assertThat(sluice.newCustomer()
                        .api()
                        .send(method, path, "text/csv", "device,point,value\nd,p,1")
                        .expect(400)
                        .detail())
                .contains(cause);
    }

    @Test
    void eachRouteNeedsTheScopeThatTheManualGivesItsKind() {
        assertThat(routes)
                .allSatisfy(
                        route -> assertThat(route.scope()).as(route.toString()).isEqualTo(promisedScope(route)));
    }

    @Test
    void anotherTenantSeesAndChangesNothing() {
        try (HttpTarget target = new HttpTarget()) {
            Customer owner = sluice.newCustomer();
            Map<String, String> owned = Belongings.of(owner, target);
            Customer stranger = sluice.newCustomer();
            UnaryOperator<String> names =
                    kind -> requireNonNull(owned.get(kind), () -> "Make Belongings create one of: " + kind);
            List<Route> open = routes.stream()
                    .filter(route -> !Set.of("admin", "worker").contains(route.scope()))
                    .toList();
            // Streams never end, a workbook holds the time of its making, and a push device has no certificate.
            List<Route> reads = open.stream()
                    .filter(route -> route.method().equals("GET")
                            && route.namesAResource()
                            && !route.path().matches(".*/(live|events|certificate|file)"))
                    .toList();
            List<String> before = reads.stream()
                    .map(route -> steady(route.call(owner.api(), names, null)))
                    .toList();

            assertThat(open).allSatisfy(route -> {
                Response reply = route.call(
                        stranger.api(),
                        names,
                        route.path().contains("/expressions/")
                                ? "{}"
                                : BODIES.getOrDefault(route.path().replaceAll(".*/", ""), "{}"));
                if (route.method().equals("PUT") && route.path().matches("/api/v1/[^/]+/\\{[^}]+}")) {
                    // Names are per tenant, so this is an incomplete new resource of the stranger's own.
                    reply.expect(400);
                } else if (route.namesAResource()) {
                    assertThat(reply.status()).as(route + " " + reply.body()).isEqualTo(404);
                } else {
                    assertThat(reply.status()).as(route + " " + reply.body()).isLessThan(500);
                    assertThat(reply.body()).as(route.toString()).doesNotContain(Belongings.SECRET, owner.name());
                }
            });

            assertThat(reads.stream().map(route -> steady(route.call(owner.api(), names, null))))
                    .containsExactlyElementsOf(before);
        }
    }

    @Test
    void aKeyThatIsLimitedByLabelOpensTheListedRoutesAndLearnsNothingOfOtherDevices() {
        try (HttpTarget target = new HttpTarget()) {
            Customer owner = sluice.newCustomer();
            Map<String, String> owned = Belongings.of(owner, target);
            Api api = owner.api();
            api.put("/devices/own", Map.of("protocol", "push", "labels", Map.of("building", "b01")))
                    .ok();
            api.put(
                            "/devices/" + Belongings.SECRET,
                            Map.of("protocol", "push", "labels", Map.of("building", Belongings.SECRET)))
                    .ok();
            api.put(
                            "/devices/own/points",
                            List.of(Map.of(
                                    "name",
                                    "sum",
                                    "expression",
                                    "point('p') + point('" + Belongings.SECRET + "', 'absent')")))
                    .ok();
            api.put(
                            "/boards/shared",
                            Map.of(
                                    "tiles",
                                    api.get("/boards/" + Belongings.SECRET)
                                            .json()
                                            .get("tiles")))
                    .ok();
            api.delete("/boards/" + Belongings.SECRET).ok();
            api.post("/values", List.of(Map.of("device", "own", "point", "p", "value", 0)))
                    .ok();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> api.get("/values/history?device=own&point=sum")
                            .body()
                            .contains(Belongings.SECRET));
            Api limited = sluice.node()
                    .anonymous()
                    .withKey(owner.admin()
                            .post(
                                    "/admin/tenants/" + owner.name() + "/keys",
                                    Map.of("labels", Map.of("building", "b01")))
                            .ok()
                            .json()
                            .get("key")
                            .asString());
            Map<String, Object> everything = Map.of(
                    "points",
                    List.of(Map.of("device", "*", "point", "*")),
                    "from",
                    Instant.now().minusSeconds(600).toString(),
                    "to",
                    Instant.now().toString(),
                    "formulas",
                    Map.of("all", "sum('*', '*')"));

            var open = new ArrayList<String>();
            for (Route route : routes) {
                Response reply = route.call(
                        limited,
                        kind -> owned.getOrDefault(kind, "x"),
                        route.path().endsWith("/query")
                                ? everything
                                : BODIES.getOrDefault(route.path().replaceAll(".*/", ""), "{}"));
                if (reply.status() != 403) {
                    open.add(route.toString().replace("/api/v1", ""));
                    assertThat(reply.status())
                            .as(route + " " + reply.body())
                            .isIn(route.namesAResource() ? List.of(404) : List.of(200, 400));
                    assertThat(route.namesAResource() ? "" : reply.body())
                            .as(route.toString())
                            .doesNotContain(Belongings.SECRET);
                }
            }

            assertThat(open)
                    .containsExactlyInAnyOrder(
                            "GET /devices",
                            "GET /devices/{name}",
                            "GET /devices/{name}/points",
                            "GET /labels",
                            "GET /values/latest",
                            "GET /values/metrics",
                            "GET /values/history",
                            "GET /values/query",
                            "POST /values/query",
                            "GET /alarms",
                            "GET /alarms/counts",
                            "GET /alarms/{id}",
                            "POST /alarms/acknowledge",
                            "POST /alarms/{id}/acknowledge",
                            "GET /boards",
                            "GET /boards/{name}",
                            "GET /boards/{name}/live",
                            "GET /reports",
                            "GET /reports/{name}",
                            "GET /reports/{name}/file");
            assertThat(List.of(
                            "/devices/own",
                            "/devices/own/points",
                            "/values/latest?points=*/*",
                            "/values/latest?device=own&point=sum",
                            "/values/history?device=own&point=sum",
                            "/values/metrics"))
                    .allSatisfy(path -> assertThat(limited.get(path).ok().body())
                            .contains(path.endsWith("/points") ? "sum" : "own")
                            .doesNotContain(Belongings.SECRET));
            limited.get("/values/latest?device=" + Belongings.SECRET).expect(404);
            limited.post("/alarms/acknowledge", Map.of("ids", List.of(owned.get("alarms"))))
                    .expect(404);
            try (Events board = limited.events("/boards/shared/live")) {
                board.awaitEvent(event -> event.has("charts"));
                assertThat(board.received().toString()).contains("own").doesNotContain(Belongings.SECRET);
            }
            owner.admin()
                    .post(
                            "/admin/tenants/" + owner.name() + "/keys",
                            Map.of("labels", Map.of("building", "b01"), "scopes", List.of("configure")))
                    .expect(400);
        }
    }

    private static String promisedScope(Route route) {
        String path = route.path().substring("/api/v1".length());
        if (path.startsWith("/admin/")) {
            return "admin";
        } else if (path.matches("/actions/.*/(pull|results|extend)")) {
            return "worker";
        } else if (route.method().equals("GET") || path.matches("/values/(query|expressions/preview)")) {
            return "read";
        } else if (path.startsWith("/alarms")) {
            return "acknowledge";
        } else if (path.startsWith("/task-groups") || path.endsWith("/run")) {
            return "submit";
        } else if (path.equals("/values")) {
            return "ingest";
        }
        return path.matches(".*/(pull|ack|nack|extend)") ? "consume" : "configure";
    }

    private static String steady(Response reply) {
        return reply.ok().body().replaceAll("\"(\\w+Ms|lastSeenAt)\":[^,}]+", "");
    }
}
