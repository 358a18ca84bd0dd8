package dev.sluice.system.devices;

class DirectPollerIT extends PollerContract {
    @Override
    String place() {
        return "default";
    }
}
