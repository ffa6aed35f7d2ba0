//! The sizes and performance tiers of the default type of disk.

const TIERS: [&str; 11] = ["P4", "P6", "P10", "P15", "P20", "P30", "P40", "P50", "P60", "P70", "P80"];

/// Each size in GB, with the numbers of its lowest and its highest tier.
const DISKS: [(u32, u32, u32); 12] = [
    (32, 4, 50),
    (64, 6, 50),
    (128, 10, 50),
    (256, 15, 50),
    (512, 20, 50),
    (1024, 30, 50),
    (2048, 40, 50),
    (4095, 50, 50),
    (4096, 50, 50),
    (8192, 60, 70),
    (16384, 70, 80),
    (32767, 80, 80),
];

/// The tier that a disk of this many GB has unless another is asked for.
pub fn default_tier(size: i64) -> Option<String> {
    DISKS.into_iter().find(|(known, ..)| size <= i64::from(*known)).map(|(_, lowest, _)| format!("P{lowest}"))
}

/// Why Azure has no disk of this size.
pub fn odd_size(size: u32) -> Option<String> {
    let sizes = DISKS.map(|(size, ..)| size);
    (!sizes.contains(&size)).then(|| format!("there is no disk of {size} GB; `storage_gb` is one of {sizes:?}"))
}

/// Why a disk of this size cannot have this tier.
pub fn odd_tier(size: u32, tier: &str) -> Option<String> {
    let (_, lowest, highest) = DISKS.into_iter().find(|(known, ..)| *known == size)?;
    let fits = |tier: &&str| tier[1..].parse().is_ok_and(|number| (lowest..=highest).contains(&number));
    let allowed: Vec<_> = TIERS.into_iter().filter(fits).collect();
    (!allowed.iter().any(|known| known.eq_ignore_ascii_case(tier))).then(|| {
        format!("a disk of {size} GB cannot have the tier {tier}; `storage_tier` is one of {}", allowed.join(", "))
    })
}
