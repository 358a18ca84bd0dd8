package dev.sluice.iot.device.pointlist;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.database.RepeatedAfterDeadlock;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointDefinition;
import dev.sluice.iot.device.PointStore;
import dev.sluice.iot.device.catalog.Footprint;
import dev.sluice.iot.device.catalog.PointRenamed;
import dev.sluice.iot.device.catalog.SettingsBudget;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Stores checked lists. A key without the control scope can neither make a point writable nor alter one that is. */
@Component
@ConditionalOnRole(Role.API)
class ListKeeper {

    private final PointStore points;
    private final ExpressionCheck expressions;
    private final TransactionTemplate transaction;
    private final SettingsBudget budget;
    private final ApplicationEventPublisher events;

    ListKeeper(
            PointStore points,
            TransactionTemplate transaction,
            SettingsBudget budget,
            ApplicationEventPublisher events,
            ExpressionCheck expressions) {
        this.expressions = expressions;
        this.budget = budget;

        this.points = points;
        this.transaction = transaction;
        this.events = events;
    }

    /** Runs a change to the tenant's lists as a whole or not at all. A dry run is carried out and then undone. */
    @RepeatedAfterDeadlock
    <T> T change(Caller caller, boolean dryRun, Supplier<T> change) {
        return requireNonNull(transaction.execute(status -> {
            budget.open(caller.tenant().id());
            T result = change.get();
            if (dryRun) {
                status.setRollbackOnly();
            }
            return result;
        }));
    }

    private void admit(Device device, List<String> pointNames) {
        budget.open(device.tenant().id()).addPoints(device.name(), pointNames);
    }

    void admitDevice(Caller caller) {
        budget.open(caller.tenant().id()).add(Footprint.ofDevice());
    }

    /** Returns the names that left the list. */
    List<String> replace(Caller caller, Device device, List<PointDefinition> list) {
        refuseIfTemplated(device);
        List<PointDefinition> before = listOf(device);
        checkScope(caller, before, list);
        if (!before.equals(list)) {
            checkInputs(device.tenant(), device.definition().protocol(), list);
            store(device, list);
        }
        return removed(before, list);
    }

    List<PointDefinition> listOf(Device device) {
        return points.of(device.id()).stream().map(Point::definition).toList();
    }

    void store(Device device, List<PointDefinition> list) {
        list.stream().filter(TemplateParameters::anyIn).findFirst().ifPresent(point -> {
            throw Problem.invalid(
                    "name", Problem.quote(point.name()) + " has a ${parameter}, which only a template can.");
        });
        admit(device, list.stream().map(PointDefinition::name).toList());
        points.replace(device.id(), list);
        expressions.refuseLoops(device, list);
    }

    void checkInputs(Tenant owner, String protocol, List<PointDefinition> list) {
        expressions.requireInputs(owner, protocol, list);
    }

    /** On those of the devices that have the point. */
    void rename(Tenant owner, List<Device> devices, String from, String to) {
        if (from.equals(to)) {
            return;
        }
        for (Device device : devices) {
            if (points.find(device.id(), from)
                    .filter(point -> !points.rename(point.id(), to))
                    .isPresent()) {
                throw Problem.conflict("The device has, or once had, another point called " + Problem.quote(to) + ".");
            }
        }
        events.publishEvent(
                new PointRenamed(owner, devices.stream().map(Device::id).collect(Collectors.toSet()), from, to));
    }

    static void refuseIfTemplated(Device device) {
        device.definition().template().ifPresent(template -> {
            throw Problem.conflict(
                    "The points of %s come from the template %s. Edit that, or save the device without it."
                            .formatted(Problem.quote(device.name()), Problem.quote(template)));
        });
    }

    static void checkScope(Caller caller, List<PointDefinition> before, List<PointDefinition> list) {
        if (caller.scopes().contains(Scope.CONTROL)) {
            return;
        }
        Set<PointDefinition> allowed =
                before.stream().map(ListKeeper::undescribed).collect(Collectors.toSet());
        list.stream()
                .filter(point -> point.writable() && !allowed.contains(undescribed(point)))
                .findFirst()
                .ifPresent(point -> {
                    throw Problem.of(
                            403,
                            "missing-scope",
                            "Making " + Problem.quote(point.name())
                                    + " writable, or changing it while it is, needs a key with the control scope. To import a list for reading only, pass readOnly=true.");
                });
    }

    static List<String> removed(List<PointDefinition> before, List<PointDefinition> list) {
        Set<String> kept = list.stream().map(PointDefinition::name).collect(Collectors.toSet());
        return before.stream()
                .map(PointDefinition::name)
                .filter(name -> !kept.contains(name))
                .toList();
    }

    private static PointDefinition undescribed(PointDefinition point) {
        return point.with(point.traits().withDescription(null));
    }
}
