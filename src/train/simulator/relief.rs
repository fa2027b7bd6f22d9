//! The skin's surface, down to its pores.

use super::SIDE;
use crate::capture::photo::Spot;
use crate::identity::{Fingertip, Sheet};
use crate::imaging::{Clouds, Plane, Point, Random, bell, smoothstep};

/// From valley to crest, in millimetres.
const RIDGE_HEIGHT: f32 = 0.05;
/// The depth of a crease that just cuts through the ridges, in millimetres.
const CREASE_DEPTH: f32 = 0.035;
/// The distance between sweat pores along a ridge, in millimetres.
const PORE_SPACING: f32 = 0.42;

/// The skin under each sample of a photo.
pub struct Relief {
    /// The height above the smooth finger, in millimetres.
    pub height: Plane,
    /// 1 on a crest, 0 in a valley.
    pub crest: Plane,
    /// The depth of creases, as on the fingertip's sheet.
    pub crease: Plane,
    /// 1 in the middle of a sweat pore.
    pub pore: Plane,
    /// Flakes of dry skin and beads of sweat: noise of unit deviation.
    pub flecks: Plane,
}

impl Relief {
    /// Looks the skin up for each spot.
    pub fn new(fingertip: &Fingertip, spots: &[Spot]) -> Relief {
        let mut random = fingertip.person.random("relief", fingertip.finger);
        let [wear, beads, cells, flecks] = [2.5, 0.33, 0.11, 0.14].map(|size| Clouds::new(&mut random, size));
        let pores = pores(fingertip, &mut random);
        let on_skin = |value: &dyn Fn(Point) -> f32| {
            Plane::new(
                SIDE,
                spots.iter().map(|spot| if spot.relief > 0.0 { value(spot.skin) } else { 0.0 }).collect(),
            )
        };
        // The fine fields repeat within the finger, which a slow warp hides.
        let fine = |field: &Clouds, skin: Point| field.at(skin + wear.drift(skin) * 0.25);

        let crease = on_skin(&|skin| fingertip.creases.sheet.at(skin));
        // Ridges are broad and round, with narrow valleys, and swell into a bead round each pore.
        let crest =
            on_skin(&|skin| smoothstep(-1.35, 0.75, fingertip.ridges.at(skin) + 0.17 * fine(&beads, skin)));
        let crest = crest.zip(&crease, |crest, crease| crest * (1.0 - crease).max(0.0));
        let pore = on_skin(&|skin| pores.at(skin));
        let worn = on_skin(&|skin| 1.0 + 0.16 * wear.at(skin));
        let rough = on_skin(&|skin| 0.0016 * fine(&cells, skin) + 0.002 * fine(&beads, skin));
        let height = Plane::from_fn(SIDE, SIDE, |x, y| {
            let at = (x, y);
            RIDGE_HEIGHT * (crest[at] * worn[at] - 0.3 * pore[at]) - CREASE_DEPTH * crease[at] + rough[at]
        });
        Relief { height, crest, crease, pore, flecks: on_skin(&|skin| fine(&flecks, skin)) }
    }
}

/// Pores along the crests: random points climb to the nearest crest, and stay if there is room.
fn pores(fingertip: &Fingertip, random: &mut Random) -> Sheet {
    let ridges = &fingertip.ridges;
    let (width, height) = (ridges.plane.width(), ridges.plane.height());
    let (mut pores, mut taken) =
        (ridges.with(Plane::filled(width, height, 0.0)), ridges.with(Plane::filled(width, height, 0.0)));
    for _ in 0..width * height / 20 {
        let mut point = ridges.point(random.below(width), random.below(height));
        for _ in 0..5 {
            let rise = |step: Point| ridges.at(point + step) - ridges.at(point - step);
            point = point + Point::new(rise(Point::new(0.04, 0.0)), rise(Point::new(0.0, 0.04))) * 0.06;
        }
        if ridges.at(point) > 0.6 && taken.at(point) < bell(2.0) {
            taken.dent(point, PORE_SPACING * 0.42, 1.0);
            pores.dent(point, random.between(0.04, 0.065), random.between(0.4, 1.0));
        }
    }
    pores
}
