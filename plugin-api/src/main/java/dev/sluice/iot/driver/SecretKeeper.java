package dev.sluice.iot.driver;

/** Encrypts a driver's secrets. A setting such as {@code password} is kept as {@code sealedPassword}, which no reply shows. */
public interface SecretKeeper {

    /** What a reply shows in place of a secret. Given back, it keeps the stored one, so a driver seals it unchecked. */
    String HIDDEN = "********";

    /** For {@link Driver#deviceSettings}. */
    String seal(String secret);

    /** For a poller. */
    String open(String sealed) throws DeviceException;
}
