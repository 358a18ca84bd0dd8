package dev.sluice.iot.edge.uplink;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.device.catalog.Catalog;
import dev.sluice.iot.device.catalog.Catalogs;
import dev.sluice.iot.device.catalog.KnownDevice;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.ValueBatch;
import dev.sluice.iot.value.ValueSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Accepts an edge's values. It takes names and owners from the catalog, and believes only the ids of the key's own site. */
@Component
@ConditionalOnRole(Role.API)
class ParcelIntake {
    private static final Logger log = LoggerFactory.getLogger(ParcelIntake.class);

    private static final int MOST_PARCELS = 2000;
    private static final int VALUES_IN_A_SLICE = 5000;
    private static final int BYTES_IN_A_SLICE = 2 << 20;
    private static final int LONGEST_TEXT = 8192;
    private static final String ESTIMATED = "the time is estimated: the edge lost power before it learned the time";

    private final Catalogs catalogs;
    private final IngestStreams streams;
    private final ValueSettings limits;
    private final AcceptedParcels acceptedParcels;
    private final MeterRegistry meters;

    ParcelIntake(
            Catalogs catalogs,
            IngestStreams streams,
            ValueSettings limits,
            AcceptedParcels acceptedParcels,
            MeterRegistry meters) {
        this.catalogs = catalogs;
        this.streams = streams;
        this.limits = limits;
        this.acceptedParcels = acceptedParcels;
        this.meters = meters;
    }

    Parcel.Receipt accept(String site, byte[] body) {
        List<Parcel> parcels = Parcel.decode(body);
        if (parcels.size() > MOST_PARCELS) {
            throw Problem.tooLarge("A request takes up to " + MOST_PARCELS + " parcels.");
        }
        var delivery = new Delivery(site);
        acceptedParcels.withoutRepeats(site, parcels).forEach(delivery::add);
        delivery.store(delivery.accepted >= VALUES_IN_A_SLICE);
        meters.counter("sluice.uplink.values", "outcome", "accepted").increment(delivery.accepted);
        meters.counter("sluice.uplink.values", "outcome", "refused").increment(delivery.refused);
        return new Parcel.Receipt(delivery.accepted, delivery.refused);
    }

    private final class Delivery {
        private final String site;
        private final long now = InstallationTime.millis();
        private final Map<DeviceId, Map<PointId, String>> names = new HashMap<>();
        private final List<ValueBatch> slice = new ArrayList<>();
        private final List<Parcel> inSlice = new ArrayList<>();
        private Catalog catalog = catalogs.current();
        private boolean fresh;
        private int stored;
        private long bytes;
        private int accepted;
        private int refused;

        Delivery(String site) {
            this.site = site;
        }

        /** A damaged parcel is passed over, or the edge would send it for ever. */
        void add(Parcel parcel) {
            List<Parcel.Run> runs;
            try {
                runs = parcel.runs();
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                log.warn("A parcel of the site {} can't be decoded: {}", site, e.getMessage());
                refused++;
                return;
            }
            runs.forEach(run -> add(parcel, run));
            inSlice.add(parcel);
            if (accepted - stored >= VALUES_IN_A_SLICE || bytes >= BYTES_IN_A_SLICE) {
                store(true);
            }
        }

        /** A backlog is {@code paced} by the routers, so that current values never queue behind much of it. */
        void store(boolean paced) {
            slice.stream()
                    .collect(Collectors.groupingBy(ValueBatch::tenant))
                    .forEach((tenant, batches) ->
                            streams.append(tenant, paced ? List.of(batches, List.of()) : List.of(batches)));
            acceptedParcels.note(site, inSlice);
            slice.clear();
            inSlice.clear();
            stored = accepted;
            bytes = 0;
        }

        private void add(Parcel parcel, Parcel.Run run) {
            // Another node may have made the device or the point a moment ago.
            if (!fresh && !namesOf(run.device()).keySet().containsAll(run.points())) {
                catalog = catalogs.fresh();
                names.clear();
                fresh = true;
            }
            Map<PointId, String> known = namesOf(run.device());
            var readings = new ArrayList<Reading>();
            for (int i = 0; i < run.points().size(); i++) {
                String name = known.get(run.points().get(i));
                Sample sample = run.samples().get(i);
                long at = sample.at() + parcel.shift();
                if (name != null && at >= limits.earliestAt(now) && at <= limits.latestAt(now) && isStorable(sample)) {
                    var reading = new Reading(
                            run.points().get(i), name, sample.value(), at, sample.quality(), sample.reason());
                    readings.add(parcel.estimated() ? Readings.doubt(reading, ESTIMATED) : reading);
                    bytes += reading.textBytes();
                }
            }
            KnownDevice device = catalog.device(run.device());
            if (device != null && !readings.isEmpty()) {
                RequestMemory.holdAtLeast(3 * bytes);
                slice.add(new ValueBatch(
                        device.owner().id(), device.owner().name(), device.id(), device.name(), readings));
            }
            accepted += readings.size();
            refused += run.points().size() - readings.size();
        }

        /** With the points that have left its list since they were read. */
        private Map<PointId, String> namesOf(DeviceId id) {
            return names.computeIfAbsent(
                    id,
                    same -> Stream.ofNullable(catalog.device(id))
                            .filter(device -> site.equals(device.site()))
                            .flatMap(device -> Stream.concat(
                                    device.points().entrySet().stream(), device.removedPoints().entrySet().stream()))
                            .collect(Collectors.toMap(
                                    Map.Entry::getValue, Map.Entry::getKey, (first, second) -> first)));
        }
    }

    private static boolean isStorable(Sample sample) {
        if (sample.value() instanceof Double number && !Double.isFinite(number)) {
            return false;
        }
        boolean valueFits = !(sample.value() instanceof String text) || isStorable(text);
        return valueFits && (sample.reason() == null || isStorable(sample.reason()));
    }

    private static boolean isStorable(String text) {
        return text.length() <= LONGEST_TEXT && text.indexOf('\0') < 0;
    }
}
