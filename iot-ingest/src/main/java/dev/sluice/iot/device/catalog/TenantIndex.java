package dev.sluice.iot.device.catalog;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.Changes;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The subscriptions or the rules of all tenants. One thread changes it, a row at a time, while others read. */
public class TenantIndex<T extends TenantIndex.Row> {
    public interface Row {
        /** Never reused. */
        long key();

        Tenant tenant();

        String name();

        Footprint footprint();
    }

    private final Map<Long, T> byKey = new ConcurrentHashMap<>();
    private final Map<TenantId, Map<String, T>> byTenant = new ConcurrentHashMap<>();
    private final List<Consumer<T>> listeners = new CopyOnWriteArrayList<>();
    private final Footprints footprints;

    public TenantIndex(Footprints footprints) {
        this.footprints = footprints;
    }

    /** After each change, {@code listener} gets the row as it is and as it was. */
    public void onChange(Consumer<T> listener) {
        listeners.add(listener);
    }

    public Collection<T> all() {
        return byKey.values();
    }

    public Collection<T> of(TenantId tenant) {
        return byTenant.getOrDefault(tenant, Map.of()).values();
    }

    public Collection<T> visibleTo(Caller caller) {
        return caller.tenantFilter().map(tenant -> of(tenant.id())).orElseGet(this::all);
    }

    public @Nullable T named(TenantId tenant, String name) {
        return byTenant.getOrDefault(tenant, Map.of()).get(name);
    }

    public @Nullable T byKey(long key) {
        return byKey.get(key);
    }

    /**
     * Reads rows again, and forgets those that are gone.
     *
     * @param changed empty for every row
     * @param query gives all rows, with their keys as {@code id}
     */
    public void load(JdbcClient jdbc, Optional<Set<Long>> changed, String query, RowMapper<T> mapper) {
        Set<Long> gone = new HashSet<>(changed.orElseGet(byKey::keySet));
        changed.map(keys -> jdbc.sql("SELECT * FROM (" + query + ") every WHERE id = ANY (?)")
                        .param(Changes.array(keys)))
                .orElseGet(() -> jdbc.sql(query))
                .query(result -> {
                    T row = mapper.mapRow(result, 0);
                    gone.remove(row.key());
                    put(row);
                });
        gone.forEach(key -> retire(byKey.remove(key)));
    }

    private void put(T row) {
        if (row.equals(byKey.get(row.key()))) {
            return;
        }
        T old = byKey.put(row.key(), row);
        byTenant.computeIfAbsent(row.tenant().id(), any -> new ConcurrentHashMap<>())
                .put(row.name(), row);
        footprints.add(row.tenant().id(), row.footprint());
        retire(old);
        listeners.forEach(listener -> listener.accept(row));
    }

    private void retire(@Nullable T old) {
        if (old != null) {
            requireNonNull(byTenant.get(old.tenant().id())).remove(old.name(), old);
            footprints.add(old.tenant().id(), Footprint.NONE.minus(old.footprint()));
            listeners.forEach(listener -> listener.accept(old));
        }
    }
}
