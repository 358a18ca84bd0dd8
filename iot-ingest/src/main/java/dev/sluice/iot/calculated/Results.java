package dev.sluice.iot.calculated;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.lease.LeaseLostException;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.ValueBatch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers results as batches for the ingest streams. */
final class Results {

    private final Map<DeviceId, ValueBatch> byDevice = new LinkedHashMap<>();

    void add(Binding binding, Sample result) {
        VisiblePoint point = binding.point();
        byDevice.computeIfAbsent(
                        point.device(),
                        device -> new ValueBatch(
                                binding.owner().id(),
                                binding.owner().name(),
                                device,
                                point.deviceName(),
                                new ReadingColumns()))
                .readings()
                .next(binding.id(), point.name())
                .add(result);
    }

    /** A node that has lost the lease would double its successor's results. */
    void appendTo(IngestStreams ingest, Lease lease) {
        if (!lease.isCurrent()) {
            throw new LeaseLostException(lease);
        }
        if (!byDevice.isEmpty()) {
            ingest.append(List.copyOf(byDevice.values()));
        }
    }
}
