// Proof that the device has run all that it was sent.
//
// When macOS kills a command buffer, wgpu may go on as if it had run. Each compute pass is its own
// command buffer there, so each ends by signing. The host reads the receipt with every result.

var<storage> receipt: array<u32>;  // how many passes have run to their end, with none left out

fn sign_receipt(i: u32, number: u32) {
    if receipt[i] + 1 == number {
        receipt[i] = number;
    }
}
