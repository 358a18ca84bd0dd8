package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.catalog.Glob;
import dev.sluice.iot.expression.Expression;
import dev.sluice.iot.expression.Reference;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Checks what the expressions of a list read. It asks the database, which has what the present transaction has changed. */
@Component
@ConditionalOnRole(Role.API)
class ExpressionCheck {

    private static final int LONGEST_CHAIN = 20;

    private record Calculated(String device, String point, Expression expression) {
        String place() {
            return device + " / " + point;
        }
    }

    private final JdbcClient jdbc;

    ExpressionCheck(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** A push device's own points are made on first sight, so they may be missing still. */
    void requireInputs(Tenant owner, String protocol, List<PointDefinition> list) {
        Set<String> own = list.stream().map(PointDefinition::name).collect(Collectors.toSet());
        var visible = new HashMap<String, Boolean>();
        for (PointDefinition point : list) {
            if (point.expression().isEmpty() && protocol.equals(DeviceDefinition.CALCULATED)) {
                throw fault(point.name(), "is missing. Every point of a calculated device needs one.");
            }
            for (Reference input : point.expression()
                    .map(text -> new Expression(text).references())
                    .orElse(List.of())) {
                String device = input.device();
                if (device == null
                        && !input.isPattern()
                        && !own.contains(input.point())
                        && !protocol.equals(DeviceDefinition.PUSH)) {
                    throw fault(point.name(), input, "this list has no point " + Problem.quote(input.point()));
                }
                if (device != null
                        && !(input.isPattern() && device.contains("*"))
                        && !visible.computeIfAbsent(device, name -> canRead(owner, name))) {
                    throw fault(point.name(), input, "there is no device " + Problem.quote(device));
                }
            }
        }
    }

    /** Call it once the list is stored. */
    void refuseLoops(Device device, List<PointDefinition> list) {
        List<Calculated> own = list.stream()
                .flatMap(point -> point.expression().stream()
                        .map(text -> new Calculated(device.name(), point.name(), new Expression(text))))
                .toList();
        var byDevices = new HashMap<>(Map.of(device.name(), own));
        var cleared = new HashSet<String>();
        own.forEach(point -> follow(
                point,
                new ArrayList<>(),
                cleared,
                name -> byDevices.computeIfAbsent(name, pattern -> calculatedOf(device.tenant(), pattern))));
    }

    private static void follow(
            Calculated point,
            List<Calculated> path,
            Set<String> cleared,
            Function<String, List<Calculated>> ofDevices) {
        List<String> places = path.stream().map(Calculated::place).toList();
        if (places.contains(point.place())) {
            throw fault(
                    path.get(0).point(),
                    "goes round in a circle: " + String.join(" → ", places) + " → " + point.place() + ".");
        }
        if (path.size() > LONGEST_CHAIN) {
            throw fault(path.get(0).point(), "rests on a chain of more than " + LONGEST_CHAIN + " calculated points.");
        }
        if (cleared.contains(point.place())) {
            return;
        }
        path.add(point);
        for (Reference input : point.expression().references()) {
            Predicate<String> wanted = input.isPattern() ? new Glob(input.point())::matches : input.point()::equals;
            ofDevices.apply(requireNonNullElse(input.device(), point.device())).stream()
                    .filter(other -> wanted.test(other.point()))
                    .forEach(other -> follow(other, path, cleared, ofDevices));
        }
        path.remove(path.size() - 1);
        cleared.add(point.place());
    }

    private List<Calculated> calculatedOf(Tenant owner, String devicePattern) {
        return jdbc.sql("""
  SELECT d.name, p.name, p.settings ->> 'expression' FROM devices d JOIN points p ON p.device_id = d.id
  WHERE tenant_id = ? AND d.name LIKE ? AND NOT removed AND p.settings ->> 'expression' IS NOT NULL""")
                .params(
                        owner.id().value(),
                        devicePattern.replaceAll("[%_\\\\]", "\\\\$0").replace('*', '%'))
                .query((row, n) -> new Calculated(row.getString(1), row.getString(2), new Expression(row.getString(3))))
                .list();
    }

    private boolean canRead(Tenant viewer, String device) {
        return jdbc.sql("""
  SELECT FROM devices WHERE tenant_id = :viewer AND name = :name
  UNION ALL
  SELECT FROM device_shares s JOIN devices d ON d.id = s.device_id JOIN tenants t ON t.id = d.tenant_id
  WHERE s.tenant_id = :viewer AND t.name || ':' || d.name = :name""")
                .param("viewer", viewer.id().value())
                .param("name", device)
                .query(ResultSet::next);
    }

    private static Problem fault(String point, Reference input, String what) {
        return fault(point, "at character " + input.place() + ": " + what + ".");
    }

    private static Problem fault(String point, String what) {
        return Problem.invalid(PointDefinition.EXPRESSION, "of " + Problem.quote(point) + " " + what);
    }
}
