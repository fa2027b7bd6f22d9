//! The boundary with `openjp2`, which writes to memory only through a C callback.

use std::ffi::c_void;

use image::DynamicImage;
use openjp2::openjpeg::{opj_stream_set_user_data, opj_stream_set_write_function};
use openjp2::{CODEC_FORMAT, COLOR_SPACE, Codec, Stream, opj_cparameters_t, opj_image, opj_image_comptparm};

/// OpenJPEG's default: five wavelet steps.
const RESOLUTIONS: u32 = 6;
const BUFFER_BYTES: usize = 1 << 12;

/// The lossless JPEG 2000 codestream of an 8-bit grey or RGB image, or nothing if the encoder fails.
pub fn codestream(image: &DynamicImage, comment: Option<&str>) -> Option<Vec<u8>> {
    let mut planes = planes(image)?;
    let mut parameters = opj_cparameters_t::default();
    // One layer without a rate is lossless, and so is the colour transform of the default wavelet.
    (parameters.tcp_numlayers, parameters.cp_disto_alloc) = (1, 1);
    parameters.tcp_mct = image.color().has_color() as _;
    // Each step halves the image, and must leave a pixel.
    parameters.numresolution = RESOLUTIONS.min(image.width().min(image.height()).checked_ilog2()? + 1) as _;
    comment.inspect(|text| parameters.set_comment(text));

    let mut bytes = Vec::<u8>::new();
    let mut stream = Stream::new_custom(BUFFER_BYTES, false);
    // SAFETY: these functions take a pointer to a `Stream`. `bytes` outlives the stream, and is reached only
    // through this pointer until the stream is dropped.
    unsafe {
        opj_stream_set_user_data((&raw mut stream).cast(), (&raw mut bytes).cast(), None);
        opj_stream_set_write_function((&raw mut stream).cast(), Some(append));
    }
    let mut codec = Codec::new_encoder(CODEC_FORMAT::OPJ_CODEC_J2K)?;
    let done = codec.setup_encoder(&mut parameters, &mut planes) != 0
        && codec.start_compress(&mut planes, &mut stream) != 0
        && codec.encode(&mut stream) != 0
        && codec.end_compress(&mut stream) != 0
        && stream.flush().is_ok();
    drop(stream);
    done.then_some(bytes)
}

/// The image as OpenJPEG holds it: a plane of integers for each channel.
fn planes(image: &DynamicImage) -> Option<Box<opj_image>> {
    let (w, h, channels) = (image.width(), image.height(), usize::from(image.color().channel_count()));
    let plane = opj_image_comptparm { dx: 1, dy: 1, w, h, prec: u8::BITS, ..Default::default() };
    let mut planes = opj_image::create(&vec![plane; channels], COLOR_SPACE::OPJ_CLRSPC_UNSPECIFIED)?;
    (planes.x1, planes.y1) = (w, h);
    for (channel, plane) in planes.comps_data_mut_iter()?.enumerate() {
        let pixels = image.as_bytes().chunks_exact(channels);
        plane.iter_mut().zip(pixels).for_each(|(value, pixel)| *value = pixel[channel].into());
    }
    Some(planes)
}

unsafe extern "C" fn append(piece: *mut c_void, length: usize, bytes: *mut c_void) -> usize {
    // SAFETY: the stream passes a slice of its own, and the pointer that `codestream` gave it.
    unsafe { (*bytes.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(piece.cast(), length)) };
    length
}
