package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.calculated.Bindings;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.KnownDevice;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Says which alarms about a device or a site could explain another alarm. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class Causes {

    /** An {@code offline} rule on a device that the other alarm depends on. */
    record Cause(AlarmRule rule, DeviceId device, String site) {}

    private final AlarmRules rules;
    private final Catalogs catalogs;
    private final Bindings calculated;

    Causes(AlarmRules rules, Catalogs catalogs, Bindings calculated) {
        this.rules = rules;
        this.catalogs = catalogs;
        this.calculated = calculated;
    }

    boolean mayHoldBack(Findings.NewAlarm alarm) {
        WatchedPoint target = alarm.target();
        if (target.isOfDevice()) {
            return alarm.site() == null && OfflineCheck.SITE_IS_SILENT.equals(alarm.value());
        }
        return !alarm.late()
                && !of(target.rule(), target.point().device(), target.point().id())
                        .isEmpty();
    }

    List<Cause> of(AlarmRule follower, DeviceId device, PointId point) {
        List<AlarmRule> candidates = switch (follower.trigger().condition()) {
            case OFFLINE -> List.of(follower);
            case STALE, BAD_QUALITY ->
                rules.asLoaded().of(follower.tenant().id()).stream()
                        .filter(rule -> rule.trigger().condition() == Condition.OFFLINE)
                        .filter(rule -> tellsAsSoon(rule, follower))
                        .toList();
            default -> List.of();
        };
        if (candidates.isEmpty()) {
            return List.of();
        }
        return calculated.sourcesOf(point, device).stream()
                .flatMap(id -> Stream.ofNullable(catalogs.asLoaded().device(id)))
                .filter(source -> source.site() != null && source.enabled())
                .flatMap(source -> candidates.stream()
                        .filter(rule -> covers(rule, source))
                        .map(rule -> new Cause(rule, source.id(), requireNonNull(source.site()))))
                .toList();
    }

    /** A rule that tells nobody, or nobody until Monday, can't stand in for one that pages now. */
    private static boolean tellsAsSoon(AlarmRule cause, AlarmRule follower) {
        Instant now = InstallationTime.now();
        return !firstNotice(cause, now).minusMillis(HeldAlarms.LONGEST_WAIT).isAfter(firstNotice(follower, now));
    }

    private static Instant firstNotice(AlarmRule rule, Instant raised) {
        return rule.steps().stream()
                .map(step -> step.opensAt(raised.plus(step.delay()), rule.timeZone()))
                .min(Comparator.naturalOrder())
                .orElse(Instant.MAX);
    }

    private static boolean covers(AlarmRule rule, KnownDevice device) {
        TenantId viewer = rule.tenant().id();
        return device.viewers().contains(viewer)
                && rule.points()
                        .pointsOf(device, viewer)
                        .filter(points -> device.points().keySet().stream().anyMatch(points))
                        .isPresent();
    }
}
