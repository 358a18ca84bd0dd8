package dev.sluice.app.access;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.Tenants;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.WireNames;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "People")
@RestController
@RequestMapping("/api/v1/admin/people")
@ConditionalOnRole(Role.API)
class PeopleController {
    /** Without {@code labels} a limit stays, so that a script which knows of none widens nothing. */
    @JsonIgnoreProperties("email")
    record Grants(
            @Nullable Boolean admin,
            @Nullable Map<String, @Nullable List<@Nullable Scope>> tenants,
            @Nullable Map<String, String> labels) {}

    private final JdbcClient jdbc;
    private final Tenants tenants;
    private final ConfigVersions versions;
    private final TransactionTemplate transaction;

    PeopleController(JdbcClient jdbc, Tenants tenants, ConfigVersions versions, TransactionTemplate transaction) {
        this.jdbc = jdbc;
        this.tenants = tenants;
        this.versions = versions;
        this.transaction = transaction;
    }

    @Operation(summary = "Let a person sign in, as an admin or with scopes in tenants")
    @PutMapping("/{email}")
    Person putPerson(@PathVariable String email, @RequestBody Grants grants) {
        String key = Person.keyOf(email)
                .orElseThrow(() -> Problem.invalid("email", Problem.quote(email) + " is not an email address."));
        var byTenant = new HashMap<Tenant, String[]>();
        if (grants.tenants() != null) {
            grants.tenants().forEach((name, scopes) -> byTenant.put(tenant(name), scopesOf(name, scopes)));
        }
        transaction.executeWithoutResult(status -> {
            jdbc.sql(
                            "INSERT INTO people VALUES (:email, :admin, coalesce(:labels::jsonb, '{}')) ON CONFLICT (email) DO UPDATE SET admin = :admin, labels = coalesce(:labels::jsonb, people.labels)")
                    .param("email", key)
                    .param("admin", Boolean.TRUE.equals(grants.admin()))
                    .param(
                            "labels",
                            grants.labels() == null ? null : Labels.toJson(Labels.check("labels", grants.labels())))
                    .update();
            jdbc.sql("DELETE FROM person_tenants WHERE email = ?").param(key).update();
            byTenant.forEach((tenant, scopes) -> jdbc.sql("INSERT INTO person_tenants VALUES (?, ?, ?)")
                    .params(key, tenant.id().value(), scopes)
                    .update());
            Person saved = getPerson(key);
            ScopeCheck.checkLimitable(
                    saved.labels(),
                    saved.admin()
                            ? List.of(Scope.values())
                            : saved.tenants().values().stream()
                                    .flatMap(Set::stream)
                                    .toList());
            versions.bump(Callers.TOPIC);
        });
        return getPerson(key);
    }

    @Operation(summary = "Show what a person may do")
    @GetMapping("/{email}")
    Person getPerson(@PathVariable String email) {
        return Person.keyOf(email).map(Person.all(jdbc)::get).orElseThrow(() -> Problem.notFound("person", email));
    }

    @Operation(summary = "List the people who may sign in")
    @GetMapping
    Page<Person> listPeople(PageRequest page) {
        return page.slice(Person.all(jdbc).values(), Person::email);
    }

    @Operation(summary = "Remove a person, and end their sessions")
    @DeleteMapping("/{email}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Transactional
    void deletePerson(@PathVariable String email) {
        jdbc.sql("DELETE FROM people WHERE email = ?")
                .param(getPerson(email).email())
                .update();
        versions.bump(Callers.TOPIC);
    }

    private Tenant tenant(String name) {
        return tenants.byName(name)
                .orElseThrow(() -> Problem.invalid("tenants", Problem.quote(name) + " is not the name of a tenant."));
    }

    private static String[] scopesOf(String tenant, @Nullable List<@Nullable Scope> scopes) {
        if (scopes == null || scopes.isEmpty() || scopes.stream().anyMatch(Objects::isNull)) {
            throw Problem.invalid("tenants." + tenant, "needs at least one scope, such as read.");
        }
        return scopes.stream()
                .filter(Objects::nonNull)
                .distinct()
                .map(WireNames::of)
                .toArray(String[]::new);
    }
}
