package dev.sluice.bacnet;

import static java.util.Objects.requireNonNullElse;

import com.serotonin.bacnet4j.type.enumerated.EngineeringUnits;
import java.util.Map;

/** Names BACnet's engineering units: by symbol where it is a common one, and otherwise as the standard does. */
final class Units {

    private static final Map<EngineeringUnits, String> SYMBOLS = Map.ofEntries(
            Map.entry(EngineeringUnits.noUnits, ""),
            Map.entry(EngineeringUnits.degreesCelsius, "°C"),
            Map.entry(EngineeringUnits.degreesFahrenheit, "°F"),
            Map.entry(EngineeringUnits.degreesKelvin, "K"),
            Map.entry(EngineeringUnits.percent, "%"),
            Map.entry(EngineeringUnits.percentRelativeHumidity, "%RH"),
            Map.entry(EngineeringUnits.partsPerMillion, "ppm"),
            Map.entry(EngineeringUnits.volts, "V"),
            Map.entry(EngineeringUnits.amperes, "A"),
            Map.entry(EngineeringUnits.hertz, "Hz"),
            Map.entry(EngineeringUnits.watts, "W"),
            Map.entry(EngineeringUnits.kilowatts, "kW"),
            Map.entry(EngineeringUnits.wattHours, "Wh"),
            Map.entry(EngineeringUnits.kilowattHours, "kWh"),
            Map.entry(EngineeringUnits.pascals, "Pa"),
            Map.entry(EngineeringUnits.kilopascals, "kPa"),
            Map.entry(EngineeringUnits.bars, "bar"),
            Map.entry(EngineeringUnits.cubicMeters, "m³"),
            Map.entry(EngineeringUnits.cubicMetersPerHour, "m³/h"),
            Map.entry(EngineeringUnits.litersPerSecond, "l/s"));

    private Units() {}

    static String name(int code) {
        return SYMBOLS.getOrDefault(
                EngineeringUnits.forId(code), requireNonNullElse(EngineeringUnits.nameForId(code), "unit " + code));
    }
}
