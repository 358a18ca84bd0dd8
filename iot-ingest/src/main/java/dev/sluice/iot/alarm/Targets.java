package dev.sluice.iot.alarm;

import dev.sluice.iot.catalog.Catalog;
import dev.sluice.iot.ingest.Shard;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pairs rules with the points that they match. Each pair takes memory on a pipeline node, so a tenant's are bounded. */
final class Targets {

    static final int MAX_PER_TENANT = 200_000;

    private static final Logger log = LoggerFactory.getLogger(Targets.class);

    private Targets() {}

    static boolean fit(List<AlarmRule> ofTenant, Catalog catalog) {
        return pair(ofTenant, catalog).size() <= MAX_PER_TENANT;
    }

    static List<Target> of(Shard shard, List<AlarmRule> rules, Catalog catalog) {
        var targets = new ArrayList<Target>();
        rules.stream().collect(Collectors.groupingBy(AlarmRule::tenant)).forEach((tenant, ofTenant) -> {
            List<Target> pairs = pair(ofTenant, catalog);
            if (pairs.size() > MAX_PER_TENANT && shard.index() == 0) {
                log.error(
                        "New points have taken the alarm rules of {} past {} watched points. Its newest rules are not fully checked.",
                        tenant.name(),
                        MAX_PER_TENANT);
            }
            pairs.stream()
                    .filter(target -> Shard.of(target.point().device()).equals(shard))
                    .forEach(targets::add);
        });
        return targets;
    }

    /** Oldest rule first, up to one past the limit. */
    private static List<Target> pair(List<AlarmRule> ofTenant, Catalog catalog) {
        return ofTenant.stream()
                .sorted(Comparator.comparingLong(AlarmRule::id))
                .flatMap(rule -> catalog.select(rule.tenant().id(), rule.points()).stream()
                        .map(point -> new Target(rule, point)))
                .limit(MAX_PER_TENANT + 1)
                .toList();
    }
}
