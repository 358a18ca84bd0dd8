package dev.sluice.app.access;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.Scope;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What an admin has granted someone who signs in by name. */
record Person(
        String email,
        boolean admin,
        SortedMap<String, Set<Scope>> tenants,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Schema(requiredMode = Schema.RequiredMode.NOT_REQUIRED)
        Map<String, String> labels) {
    /** ASCII only, since other letters can turn into ASCII ones in lower case. */
    private static final Pattern EMAIL = Pattern.compile("[\\p{Graph}&&[^@/]]{1,64}@[A-Za-z0-9.-]{1,189}");

    /** Empty for text that is no email address. */
    static Optional<String> keyOf(String email) {
        return Optional.of(email).filter(EMAIL.asMatchPredicate()).map(found -> found.toLowerCase(Locale.ROOT));
    }

    static Map<String, Person> all(JdbcClient jdbc) {
        var people = new HashMap<String, Person>();
        jdbc.sql("""
                SELECT email, admin, t.name, scopes, labels FROM people
                LEFT JOIN (person_tenants JOIN tenants t ON t.id = tenant_id AND erasing_since IS NULL) USING (email)""").query(row -> {
            var found =
                    new Person(row.getString(1), row.getBoolean(2), new TreeMap<>(), Labels.fromJson(row.getString(5)));
            Person person = people.computeIfAbsent(found.email(), email -> found);
            if (row.getString(3) != null) {
                person.tenants().put(row.getString(3), ApiKeys.scopes(row.getArray(4)));
            }
        });
        return people;
    }

    boolean hasAccess() {
        return admin || !tenants.isEmpty();
    }
}
