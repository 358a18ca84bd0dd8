package dev.sluice.iot.driver.modbus;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.driver.Command;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Fields;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Reading;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Polls, reads and writes one unit's points. */
final class ModbusSession implements Session {

    private record Batch(List<PointCodec> codecs, ReadPlan plan) {}

    private final Unit unit;
    private final Witness witness;
    private final ReadLimits limits;
    private final List<Point> all;
    private final IdentityHashMap<List<Point>, Batch> batches = new IdentityHashMap<>();

    ModbusSession(ModbusChannel channel, ModbusSettings settings, List<Point> points) {
        this.unit = new Unit(channel, settings);
        this.limits = settings.limits();
        this.all = points;
        this.witness = new Witness(
                unit,
                points.stream()
                        .map(point -> Location.of(point.definition()).span())
                        .toList());
    }

    @Override
    public void poll(Consumer<Reading> readings) throws DeviceException {
        poll(all, readings);
    }

    @Override
    public void poll(List<Point> points, Consumer<Reading> readings) throws DeviceException {
        Batch batch = batches.computeIfAbsent(points, this::plan);
        var blocks = new HashMap<Span, Block>(points.size() * 2);
        try {
            batch.plan().run(witness, blocks);
        } finally {
            for (PointCodec codec : batch.codecs()) {
                Reading reading = codec.decode(blocks);
                if (reading != null) {
                    readings.accept(reading);
                }
            }
        }
    }

    @Override
    public Reading read(Point point) throws DeviceException {
        var codec = new PointCodec(point);
        return requireNonNull(codec.decode(fetch(codec.location())));
    }

    @Override
    public void write(Point point, Command command) throws DeviceException {
        var codec = new PointCodec(point);
        Location location = codec.location();
        if (location.table().holdsBits()) {
            unit.writeCoil(location.address(), command);
        } else {
            byte[] registers = codec.encode(command, codec.needsCurrent() ? fetch(location) : Map.of());
            unit.writeRegisters(location.address(), registers, command);
        }
    }

    @Override
    public Map<String, Object> testRead(Fields request) throws DeviceException {
        return TestRead.asked(request, unit);
    }

    @Override
    public Map<String, Object> inspect(Point point) throws DeviceException {
        Span span = Location.of(point.definition()).span();
        return TestRead.describe(span, unit.read(span.table(), span.start(), span.count()));
    }

    private Batch plan(List<Point> points) {
        List<PointCodec> codecs = points.stream().map(PointCodec::new).toList();
        return new Batch(
                codecs,
                new ReadPlan(
                        codecs.stream()
                                .map(codec -> codec.location().wholeSpan())
                                .toList(),
                        limits));
    }

    private Map<Span, Block> fetch(Location location) throws DeviceException {
        var blocks = new HashMap<Span, Block>();
        new ReadPlan(List.of(location.wholeSpan()), limits).run(witness, blocks);
        return blocks;
    }
}
