package dev.sluice.iot.calculated;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseHolder;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.history.LateSpans;
import dev.sluice.iot.history.Settling;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import dev.sluice.iot.pipeline.ingest.IngestTail;
import dev.sluice.iot.pipeline.mirror.Mirror;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/** Runs all calculated points on the one node that holds their lease. History is their record, so it stores no state of its own. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class Calculator implements LeaseHolder {

    /** What its three loops work with. */
    @Component
    @ConditionalOnRole(Role.PIPELINE)
    record CalculatorServices(
            Catalogs catalogs,
            Bindings bindings,
            Replays replays,
            IngestTail tail,
            IngestStreams ingest,
            Settling settling,
            Mirror mirror,
            LateSpans spans,
            BindingTimes times) {}

    private final CalculatorServices with;
    private final RecalculationJobs jobs;
    private final Map<Lease, List<Loop>> running = new ConcurrentHashMap<>();

    Calculator(CalculatorServices with, RecalculationJobs jobs, Leases leases) {
        this.with = with;
        this.jobs = jobs;
        leases.spread("calculator", this);
    }

    @Override
    public Set<String> keys() {
        with.catalogs().current();
        return with.bindings().isEmpty() ? Set.of() : Set.of("all");
    }

    @Override
    public void acquired(Lease lease) {
        var starts = new Starts(with);
        var late = new LateResults(with, lease, starts);
        var history = new Loop(
                "calculator-history",
                () -> starts.loadSome() || late.reviseSome() ? Duration.ZERO : Duration.ofSeconds(1));
        List<Loop> loops = List.of(
                new Loop("calculator", new LiveCalculations(with, lease, starts, late, history::wake)),
                history,
                new Loop(
                        "recalculations",
                        () -> jobs.runNext(() -> running.containsKey(lease) && lease.isCurrent())
                                ? Duration.ZERO
                                : Duration.ofSeconds(1)));
        running.put(lease, loops);
        loops.forEach(Loop::start);
    }

    @Override
    public void released(Lease lease) {

        requireNonNullElse(running.remove(lease), List.<Loop>of()).forEach(Loop::stop);
    }
}
